#include "drivers/commands/citations.h"

#include <fmt/format.h>

#include <map>
#include <string_view>

namespace cosift {
namespace {

const std::map<std::string_view, std::string_view> sources{
    {"Benjamini 1995", "Benjamini Y, Hochberg Y. J R Stat Soc B 57:289-300"},
    {"Breslow 1974", "Breslow N. Biometrics 30:89-99"},
    {"Cox 1972", "Cox DR. J R Stat Soc B 34:187-220"},
    {"DeLong 1988", "DeLong ER, DeLong DM, Clarke-Pearson DL. Biometrics 44:837-845"},
    {"Friedman 2010", "Friedman J, Hastie T, Tibshirani R. J Stat Softw 33(1):1-22"},
    {"Guyon 2002", "Guyon I, Weston J, Barnhill S, Vapnik V. Mach Learn 46:389-422"},
    {"Harrell 1982", "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. JAMA 247:2543-2546"},
    {"He 2005", "He X, Cai D, Niyogi P. Adv Neural Inf Process Syst 18:507-514"},
    {"Hoerl 1970", "Hoerl AE, Kennard RW. Technometrics 12:55-67"},
    {"Hou 2014", "Hou C, Nie F, Li X, Yi D, Wu Y. IEEE Trans Cybern 44:793-804"},
    {"Li 2012", "Li Z, Yang Y, Liu J, Zhou X, Lu H. Proc AAAI 26:1026-1032"},
    {"Li 2019",
     "Li X, Zhang H, Zhang R, Liu Y, Nie F. IEEE Trans Neural Netw Learn Syst 30:1587-1595"},
    {"Newcombe 2006", "Newcombe RG. Stat Med 25:559-573"},
    {"Platt 1999", "Platt JC. Advances in Large Margin Classifiers, MIT Press, 61-74"},
    {"Tibshirani 1996", "Tibshirani R. J R Stat Soc B 58:267-288"},
    {"Tipping 2001", "Tipping ME. J Mach Learn Res 1:211-244"},
    {"Wang 2020", "Wang G, Sarkar A, Carbonetto P, Stephens M. J R Stat Soc B 82:1273-1300"},
    {"Welch 1947", "Welch BL. Biometrika 34:28-35"},
    {"Wilson 1927", "Wilson EB. J Am Stat Assoc 22:209-212"},
    {"Yang 2011", "Yang Y, Shen HT, Ma Z, Huang Z, Zhou X. Proc IJCAI 22:1589-1594"},
    {"Yang 2017", "Yang, Pan, Guo. PLOS ONE 12(12), doi:10.1371/journal.pone.0189541"},
    {"Youden 1950", "Youden WJ. Cancer 3:32-35"},
    {"Zheng 2023", "Zheng, Zhang, Fu, Jin. Math Biosci Eng 20(4), doi:10.3934/mbe.2023286"},
    {"Zou 2005", "Zou H, Hastie T. J R Stat Soc B 67:301-320"},
};

const std::map<std::string_view, std::string_view> phrases{
    {"sbl",
     "sparse Bayesian learning [Yang 2017], with cosift's noise gate and pooling of correlated "
     "genes"},
    {"sbl-plain", "sparse Bayesian learning [Yang 2017]"},
    {"ladder",
     "cosift's adaptive ridge regression [Hoerl 1970] on nested sets of winsorised genes, a "
     "relative of "
     "recursive feature elimination [Guyon 2002]"},
    {"susie",
     "the sum of single effects [Wang 2020] on the null model's residuals, followed by ridge "
     "regression on the genes of the credible sets"},
    {"ard", "automatic relevance determination [Tipping 2001]"},
    {"lasso", "the lasso [Tibshirani 1996], with glmnet's objective [Friedman 2010]"},
    {"elastic-net", "the elastic net [Zou 2005], with glmnet's objective [Friedman 2010]"},
    {"ridge", "ridge regression [Hoerl 1970]"},
    {"t-test", "a test of each gene alone"},
    {"ucmaufs", "cosift's reconstruction of UCMAUFS [Zheng 2023]"},
    {"mds-aufs", "cosift's reconstruction of MDS-AUFS, as compared by [Zheng 2023]"},
    {"urafs", "uncorrelated regression with an adaptive graph [Li 2019]"},
    {"udfs", "unsupervised discriminative feature selection [Yang 2011]"},
    {"ndfs", "nonnegative discriminative feature selection [Li 2012]"},
    {"jelsr", "joint embedding learning and sparse regression [Hou 2014]"},
    {"variance", "the genes' variance"},
    {"laplacian", "the Laplacian score [He 2005]"},
    {"random", "a random order of the genes"},
};

}  // namespace

std::string phrase_for(const std::string& method) {
  return phrases.contains(method) ? std::string(phrases.at(method)) : "";
}

Names references_in(const std::string& text) {
  std::map<std::size_t, std::string> by_place;
  for (const auto& [key, source] : sources) {
    const std::string mark = fmt::format("[{}]", key);
    if (const auto place = text.find(mark); place != std::string::npos)
      by_place[place] = fmt::format("{} {}.", mark, source);
  }
  Names references;
  for (const auto& [place, reference] : by_place) references.push_back(reference);
  return references;
}

}  // namespace cosift
