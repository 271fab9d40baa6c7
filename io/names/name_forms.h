#pragma once

#include <string>

#include "engine/base/text.h"

namespace cosift {

// What tools make of a sample's name, undone. Each gives a key to compare, or an empty one if the
// name does not have that form.

/// Folded, with a dot for each punctuation mark, and without the X that R puts before a digit.
std::string plain_key(const std::string& name);

/// 7 for 007 and 7.0.
std::string whole_number_key(const std::string& name);

/// The plain key of a file's name without its folders and extensions.
std::string file_key(const std::string& name);

/// The same without what sequencers and aligners add; the folder's name if that leaves nothing.
std::string bare_file_key(const std::string& name);

/// The accession of GEO or a read archive within a plain key: gsm123 for gsm123.liver.cel.
std::string accession_key(const std::string& plain);

/// The first fields of a barcode of TCGA, TARGET or GTEx within a plain key.
std::string barcode_key(const std::string& plain, Index fields);

/// Its first four without the vial's letter: tcga.a1.a0sb.01.
std::string sample_barcode_key(const std::string& plain);

/// Plain keys without some first and last words that all of them share: as many as make the most of
/// them one of `targets`.
Names keys_without_affixes(const Names& plain, const Names& targets);

}  // namespace cosift
