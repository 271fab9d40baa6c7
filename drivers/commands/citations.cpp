#include "drivers/commands/citations.h"

#include <map>

#include "engine/methods/catalogue.h"

namespace cosift {
namespace {

// Those of the statistics around the methods, which have their own.
const Names common_sources{
    "[Benjamini 1995] Benjamini Y, Hochberg Y. J R Stat Soc B 57:289-300.",
    "[Blanche 2013] Blanche P, Dartigues JF, Jacqmin-Gadda H. Stat Med 32:5381-5397.",
    "[Breslow 1974] Breslow N. Biometrics 30:89-99.",
    "[Cox 1972] Cox DR. J R Stat Soc B 34:187-220.",
    "[DeLong 1988] DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 44:837-845.",
    "[DerSimonian 1986] DerSimonian R, Laird N. Control Clin Trials 7:177-188.",
    "[Graf 1999] Graf E, Schmoor C, Sauerbrei W, Schumacher M. Stat Med 18:2529-2545.",
    "[Grambsch 1994] Grambsch PM, Therneau TM. Biometrika 81:515-526.",
    "[Harrell 1982] Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. JAMA 247:2543-2546.",
    "[Newcombe 2006] Newcombe RG. Stat Med 25:559-573.",
    "[Platt 1999] Platt JC. Advances in Large Margin Classifiers, MIT Press, 61-74.",
    "[Welch 1947] Welch BL. Biometrika 34:28-35.",
    "[Wilson 1927] Wilson EB. J Am Stat Assoc 22:209-212.",
    "[Youden 1950] Youden WJ. Cancer 3:32-35.",
};

}  // namespace

std::string phrase_for(const std::string& method) {
  const Method* known = find_method(method);
  return known != nullptr ? known->phrase : "";
}

Names references_in(const std::string& text) {
  Names sources = common_sources;
  for (const Method& method : all_methods()) sources = concatenated(sources, method.sources);
  std::map<std::size_t, std::string> by_place;
  for (const std::string& source : sources) {
    const std::size_t place = text.find(source.substr(0, source.find(']') + 1));
    if (place != std::string::npos) by_place[place] = source;
  }
  Names references;
  for (const auto& [place, reference] : by_place) references.push_back(reference);
  return references;
}

}  // namespace cosift
