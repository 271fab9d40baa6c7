#include "drivers/run/teams.h"

#include <exception>

namespace cosift {

Teams::Teams(const Communicator& all, int team_count)
    : world(all),
      count(team_count),
      number(number_of(all.rank(), all.size(), count)),
      team(all.split(number)),
      peers(all.split(team.is_root() ? 0 : 1)) {}

void Teams::together(const std::function<void()>& work) const {
  std::exception_ptr thrown;
  bool is_stop = false;
  try {
    work();
  } catch (const Error& error) {
    thrown = std::current_exception();
    is_stop = error.kind() == Error::Kind::stopped;
  }
  for (const bool stops : {false, true}) {
    world.agree([&] {
      if (thrown && is_stop == stops) std::rethrow_exception(thrown);
    });
  }
}

}  // namespace cosift
