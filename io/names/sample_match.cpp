#include "io/names/sample_match.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "io/names/name_forms.h"
#include "io/text/spelling.h"

namespace cosift {

namespace {

constexpr Index none = SampleMatch::none;

using Key = std::function<std::string(const std::string&)>;

Names keys_of(const Names& names, const Key& key) {
  Names keys(names.size());
  std::ranges::transform(names, keys.begin(), key);
  return keys;
}

// CD4+ and CD4- have one plain key.
bool have_opposite_signs(const std::string& a, const std::string& b) {
  const auto lead = [&](char sign) {
    return std::ranges::count(a, sign) - std::ranges::count(b, sign);
  };
  if (a.size() != b.size()) return lead('+') * lead('-') < 0;
  return !std::ranges::equal(
      a, b, [](char x, char y) { return (x != '+' || y != '-') && (x != '-' || y != '+'); });
}

// Pairs the samples and the distinct IDs that the exact names left over.
class LooseMatcher {
 public:
  LooseMatcher(const Names& samples, const Names& ids, Indices distinct_rows, SampleMatch& match)
      : samples_(samples),
        match_(match),
        ids_(pick(ids, distinct_rows)),
        rows_(std::move(distinct_rows)),
        is_open_(samples.size()) {
    std::vector<bool> is_used(ids.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      is_open_[i] = match.rows[i] == none;
      if (!is_open_[i]) is_used[match.rows[i]] = true;
    }
    for (const Index row : rows_) is_free_.push_back(!is_used[row]);
  }

  void run() {
    by_key("apart from letter case", case_folded);
    by_key("as numbers", whole_number_key);
    if (!is_done()) by_plain_keys();
    for (const auto& [how, count, example] : steps_) {
      match_.notes.push_back(
          fmt::format("Matched {} {}, such as {}.", counted(count, "sample"), how, example));
    }
  }

 private:
  struct Step {
    std::string_view how;
    Index count;
    std::string example;
  };

  // Who has a key: the first sample and ID, and a second of either.
  struct Holders {
    Index sample = none;
    Index id = none;
    Index other_sample = none;
    Index other_id = none;
  };

  bool is_done() const {
    return match_.recognised() == std::ssize(samples_) || match_.matched >= std::ssize(ids_);
  }

  void by_plain_keys() {
    plain_samples_ = keys_of(samples_, plain_key);
    plain_ids_ = keys_of(ids_, plain_key);
    pair_up("apart from punctuation or R's leading X", plain_samples_, plain_ids_);
    for (const auto key : {file_key, bare_file_key}) by_part("by file name", key, samples_, ids_);
    // Once some paths have matched, the folders tell samples apart.
    for (const auto key : {file_key, bare_file_key}) {
      if (match_.matched == 0) by_key("by file name", key);
    }
    by_part("by accession", accession_key, plain_samples_, plain_ids_);
    if (!is_done()) by_barcodes();
    if (match_.recognised() == 0) by_shared_words();
  }

  void by_key(std::string_view how, const Key& key) {
    if (!is_done()) pair_up(how, keys_of(samples_, key), keys_of(ids_, key));
  }

  // A part of one name is the whole of the other. Two parts would pair a tumour with its normal.
  void by_part(std::string_view how, const Key& part, const Names& samples, const Names& ids) {
    if (!is_done()) pair_up(how, keys_of(samples, part), plain_ids_);
    if (!is_done()) pair_up(how, plain_samples_, keys_of(ids, part));
  }

  void by_barcodes() {
    constexpr std::string_view how = "by the start of the barcode";
    const auto by_fields = [&](Index fields) {
      by_part(
          how, [&](const std::string& plain) { return barcode_key(plain, fields); }, plain_samples_,
          plain_ids_);
    };
    const auto is_barcode = [](const std::string& plain) { return !barcode_key(plain, 2).empty(); };
    if (std::ranges::none_of(plain_ids_, is_barcode)) return;
    for (const Index fields : {7, 6, 5, 4}) by_fields(fields);
    by_part(how, sample_barcode_key, plain_samples_, plain_ids_);
    const Indices before = match_.rows;
    for (const Index fields : {3, 2}) by_fields(fields);
    // TCGA's sample types 10 to 19 are normal tissue.
    const Indices normal = where(std::ssize(samples_), [&](Index i) {
      const std::string key = sample_barcode_key(plain_samples_[i]);
      return match_.rows[i] != before[i] && !key.empty() && key[key.size() - 2] == '1';
    });
    if (normal.empty()) return;
    match_.warnings.push_back(fmt::format(
        "gave the patient's annotations to {} of normal tissue, going by the barcode: {}. If they "
        "describe the tumour, leave those out.",
        counted(std::ssize(normal), "sample"), list_names(pick(samples_, normal), 3)));
  }

  void by_shared_words() {
    pair_up("", keys_without_affixes(plain_samples_, plain_ids_), plain_ids_);
    if (steps_.empty())
      pair_up("", plain_samples_, keys_without_affixes(plain_ids_, plain_samples_));
    if (steps_.empty()) return;
    match_.warnings.push_back(fmt::format(
        "matched {} without the words that all names of one file share, such as {}. If those are "
        "not one sample, correct the IDs.",
        counted(steps_[0].count, "sample"), steps_[0].example));
    steps_.clear();
  }

  void pair_up(std::string_view how, const Names& sample_keys, const Names& id_keys) {
    const auto is_blank = [](const Names& keys) {
      return std::ranges::all_of(keys, &std::string::empty);
    };
    if (is_blank(id_keys) || is_blank(sample_keys)) return;
    const NameIndex index(id_keys);
    std::vector<Holders> holders(ids_.size());
    for (Index j = 0; j < std::ssize(ids_); ++j) {
      const Index first = index.first_places()[j];
      if (first != none) (first == j ? holders[first].id : holders[first].other_id) = j;
    }
    Indices ids_of_samples;
    for (Index i = 0; i < std::ssize(samples_); ++i) {
      const Index id = ids_of_samples.emplace_back(index.find(sample_keys[i]));
      if (id != none)
        (holders[id].sample == none ? holders[id].sample : holders[id].other_sample) = i;
    }
    for (Index i = 0; i < std::ssize(samples_); ++i) {
      if (!is_open_[i] || ids_of_samples[i] == none) continue;
      const Holders& all = holders[ids_of_samples[i]];
      if (all.other_sample != none || all.other_id != none || !is_free_[all.id]) {
        leave_ambiguous(i, all);
      } else if (!have_opposite_signs(samples_[i], ids_[all.id])) {
        accept(how, i, all.id);
      }
    }
  }

  void leave_ambiguous(Index sample, const Holders& all) {
    is_open_[sample] = false;
    if (match_.ambiguous++ > 0) return;
    if (all.other_id != none) {
      match_.ambiguity = fmt::format("'{}' resembles both '{}' and '{}'", samples_[sample],
                                     ids_[all.id], ids_[all.other_id]);
      return;
    }
    const Index rival = all.other_sample == none
                            ? std::ranges::find(match_.rows, rows_[all.id]) - match_.rows.begin()
                        : all.sample == sample ? all.other_sample
                                               : all.sample;
    match_.ambiguity = fmt::format("'{}' and '{}' both resemble '{}'", samples_[sample],
                                   samples_[rival], ids_[all.id]);
  }

  void accept(std::string_view how, Index sample, Index id) {
    is_open_[sample] = false;
    is_free_[id] = false;
    match_.rows[sample] = rows_[id];
    ++match_.matched;
    if (steps_.empty() || steps_.back().how != how)
      steps_.push_back({how, 0, fmt::format("'{}' to '{}'", samples_[sample], ids_[id])});
    ++steps_.back().count;
  }

  const Names& samples_;
  SampleMatch& match_;
  Names ids_;
  Indices rows_;
  Names plain_samples_;
  Names plain_ids_;
  std::vector<bool> is_open_;
  std::vector<bool> is_free_;
  std::vector<Step> steps_;
};

SampleMatch look_up(const Names& samples, const NameIndex& ids) {
  SampleMatch match;
  for (const std::string& sample : samples) match.rows.push_back(ids.find(sample));
  match.matched = match.exact = std::ssize(samples) - std::ranges::count(match.rows, none);
  return match;
}

}  // namespace

SampleMatch match_samples_exactly(const Names& samples, const Names& ids) {
  return look_up(samples, NameIndex(ids));
}

SampleMatch match_samples(const Names& samples, const Names& ids) {
  const NameIndex index(ids);
  SampleMatch match = look_up(samples, index);
  Indices rows = index.distinct_places();
  if (match.exact < std::min(std::ssize(samples), std::ssize(rows)))
    LooseMatcher(samples, ids, std::move(rows), match).run();
  return match;
}

}  // namespace cosift
