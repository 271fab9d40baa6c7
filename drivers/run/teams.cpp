#include "drivers/run/teams.h"

namespace cosift {

Teams::Teams(const Communicator& all, int team_count)
    : world(all),
      count(team_count),
      number(number_of(all.rank(), all.size(), count)),
      team(all.split(number)),
      peers(all.split(team.is_root() ? 0 : 1)) {}

}  // namespace cosift
