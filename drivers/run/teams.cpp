#include "drivers/run/teams.h"

namespace cosift {

Teams::Teams(const Communicator& all, int team_count)
    : world(all),
      count(team_count),
      number(number_of(all.rank(), all.size(), count)),
      team(count == 1 ? all : all.split(number)),
      peers(count == 1 ? Communicator::self() : all.split(team.is_root() ? 0 : 1)) {}

}  // namespace cosift
