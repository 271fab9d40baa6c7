#include "io/names/name_forms.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "io/names/name_index.h"
#include "io/names/name_parts.h"
#include "io/text/spelling.h"
#include "io/text/word_lists.h"

namespace cosift {

namespace {

constexpr auto nowhere = std::string::npos;

bool is_numbered(std::string_view word, std::string_view prefix) {
  return word.starts_with(prefix) && is_digits(word.substr(prefix.size()));
}

std::string joined(const Names& words) {
  return fmt::format("{}", fmt::join(words, "."));
}

// The words of a plain key from the first that starts with one of `starts`.
Names words_from(const std::string& plain, const WordList& starts) {
  for (const std::string_view start : starts) {
    const std::size_t at = plain.find(start);
    if (at == 0 || (at != nowhere && plain[at - 1] == '.')) return split(plain.substr(at), '.');
  }
  return {};
}

// Unlike 12/2019 or WT/KO.
bool is_surely_a_path(const std::string& name) {
  return name.find('\\') != nowhere || name.starts_with('/') || name.starts_with("./") ||
         name.starts_with("../") || name.starts_with("~/") || name.find(":/") == 1;
}

// Folded, with its folders. Empty if nothing shows it to be a file's name.
std::string without_extensions(const std::string& name) {
  const bool is_path = is_surely_a_path(name);
  if (!is_path && name.find('.') == nowhere) return "";
  std::string path = case_folded(name);
  std::ranges::replace(path, '\\', '/');
  if (is_path && path.ends_with('/')) path.pop_back();
  // Bruker's and Agilent's runs are folders. Outside a path, S1.d may be the fourth replicate.
  if (is_path && path.ends_with(".d")) path.resize(path.size() - 2);
  const std::size_t whole = path.size();
  for (std::size_t dot = path.rfind('.');
       dot != nowhere && word_lists::file_extensions.has(std::string_view(path).substr(dot + 1));
       dot = path.rfind('.'))
    path.resize(dot);
  return is_path || path.size() < whole ? path : "";
}

std::string last_part(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

// Where Illumina's S12_L001 or S12_R1_001 begins. A lone R1 may be a replicate.
Index lane_begin(const Names& words) {
  for (Index k = 1; k + 1 < std::ssize(words); ++k) {
    const bool is_lane = is_numbered(words[k + 1], "l00");
    const bool is_read =
        is_numbered(words[k + 1], "r") && k + 2 < std::ssize(words) && words[k + 2] == "001";
    if (is_numbered(words[k], "s") && (is_lane || is_read)) return k;
  }
  return std::ssize(words);
}

// The lengths at which all keys can be cut between words, from their start or else their end.
Indices shared_cuts(const Names& keys, bool from_end) {
  constexpr Index most_cuts = 24;
  const auto letter = [&](const std::string& key, std::size_t k) {
    return k >= key.size() ? '\0' : key[from_end ? key.size() - 1 - k : k];
  };
  Indices cuts{0};
  for (std::size_t k = 0; k < keys[0].size() && std::ssize(cuts) < most_cuts; ++k) {
    const char shared = letter(keys[0], k);
    if (std::ranges::any_of(keys, [&](const auto& key) { return letter(key, k) != shared; })) break;
    if (shared == '.') cuts.push_back(static_cast<Index>(k) + 1);
  }
  return cuts;
}

// A short number, as in ctrl_1, could be that of a row or a replicate.
std::string_view middle(std::string_view key, Index head, Index tail) {
  if (head + tail >= std::ssize(key)) return {};
  key = key.substr(head, key.size() - head - tail);
  return is_digits(key) && key.size() < 4 ? std::string_view() : key;
}

}  // namespace

std::string plain_key(const std::string& name) {
  std::string key = case_folded(name);
  std::ranges::replace_if(key, [](unsigned char c) { return c < 0x80 && !std::isalnum(c); }, '.');
  if (key.size() > 1 && key[0] == 'x' && (key[1] == '.' || is_digits(key.substr(1, 1))))
    key.erase(0, 1);
  return key;
}

std::string whole_number_key(const std::string& name) {
  std::string_view digits = name;
  if (digits.ends_with(".0")) digits.remove_suffix(2);
  if (!is_digits(digits)) return "";
  return std::string(digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1)));
}

std::string file_key(const std::string& name) {
  return plain_key(last_part(without_extensions(name)));
}

std::string bare_file_key(const std::string& name) {
  const std::string path = without_extensions(name);
  if (path.empty()) return "";
  Names words = split(plain_key(last_part(path)), '.');
  words.resize(lane_begin(words));
  while (!words.empty()) {
    for (const std::string_view glued : word_lists::star_suffixes) {
      if (words.back().ends_with(glued) && words.back() != "unaligned")
        words.back().erase(words.back().rfind(glued));
    }
    if (!words.back().empty() && !word_lists::pipeline_suffixes.has(words.back()))
      return joined(words);
    words.pop_back();
  }
  const std::size_t slash = path.rfind('/');
  return slash == nowhere ? "" : plain_key(last_part(path.substr(0, slash)));
}

std::string accession_key(const std::string& plain) {
  const Names words = words_from(plain, word_lists::embedded_accessions);
  return !words.empty() && words[0].size() > 6 && is_digits(words[0].substr(3)) ? words[0] : "";
}

std::string barcode_key(const std::string& plain, Index fields) {
  Names words = words_from(plain, word_lists::embedded_barcodes);
  return std::ssize(words) < fields ? "" : joined(first_of(std::move(words), fields));
}

std::string sample_barcode_key(const std::string& plain) {
  std::string key = barcode_key(plain, 4);
  const std::size_t code = key.rfind('.') + 1;
  if (key.empty() || !is_digits(key.substr(code, 2)) || key.size() > code + 3) return "";
  return key.substr(0, code + 2);
}

Names keys_without_affixes(const Names& plain, const Names& targets) {
  constexpr std::size_t most_probes = 2000;
  Names keys(plain.size());
  // Fewer names share words by chance.
  if (plain.size() < 3) return keys;
  const Indices heads = shared_cuts(plain, false);
  const Indices tails = shared_cuts(plain, true);
  if (heads.size() == 1 && tails.size() == 1) return keys;
  const NameIndex wanted(targets);
  Index most_hits = 0;
  std::pair<Index, Index> best;
  for (const Index head : heads) {
    for (const Index tail : tails) {
      Index hits = 0;
      for (std::size_t i = 0; i < plain.size(); i += 1 + plain.size() / most_probes)
        hits += wanted.find(middle(plain[i], head, tail)) == NameIndex::none ? 0 : 1;
      if (hits <= most_hits) continue;
      most_hits = hits;
      best = {head, tail};
    }
  }
  for (std::size_t i = 0; i < plain.size() && most_hits > 0; ++i)
    keys[i] = middle(plain[i], best.first, best.second);
  return keys;
}

}  // namespace cosift
