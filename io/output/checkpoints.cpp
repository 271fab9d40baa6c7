#include "io/output/checkpoints.h"

#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "engine/base/error.h"
#include "engine/matrix/fingerprint.h"
#include "io/output/task_encoding.h"
#include "io/output/task_version1.h"
#include "io/output/text_file.h"
#include "io/version.h"

namespace cosift {

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

constexpr int checkpoint_version = 3;
constexpr const char* key_name = "run.key";
constexpr const char* intent_name = "run.intent";

std::string checksum(std::span<const std::uint8_t> bytes) {
  return fmt::format("{:016x}", fingerprint(std::as_bytes(bytes)));
}

// A file is 16 hexadecimal digits of checksum, then CBOR.
void write(const fs::path& file, const RunKey& key, json content, int revision = 1) {
  const Bytes body = json::to_cbor({{"format_version", checkpoint_version},
                                    {"settings", key.settings},
                                    {"data", key.data},
                                    {"revision", revision},
                                    {"content", std::move(content)}});
  const fs::path partial = fs::path(file).replace_extension(".partial");
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  try {
    write_text({partial, file}, checksum(body).append(body.begin(), body.end()));
  } catch (const Error&) {
    fs::remove(partial, error);
    throw;
  }
  fs::rename(partial, file, error);
  if (error)
    throw run_error("cannot write '{}': {}. Free some space, then add ⟦resume⟧.", file.string(),
                    error.message());
}

std::optional<json> read(const fs::path& file) {
  constexpr std::size_t digits = 16;
  std::error_code error;
  const auto size = fs::file_size(file, error);
  if (error || size <= digits) return std::nullopt;
  Bytes bytes(size);
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  const auto body = std::span(bytes).subspan(digits);
  if (!std::ranges::equal(checksum(body), std::span(bytes).first(digits))) return std::nullopt;
  json whole = json::from_cbor(body.begin(), body.end());
  if (const int found = whole.at("format_version"); found > checkpoint_version) {
    throw input_error(
        "the checkpoint '{}' has format version {}, and cosift {} reads up to {}. Use a newer "
        "cosift.",
        file.string(), found, version(), checkpoint_version);
  }
  return whole;
}

std::optional<RunKey> key_in(const fs::path& file) {
  const auto whole = read(file);
  if (!whole) return std::nullopt;
  return RunKey{whole->at("settings"), whole->at("data")};
}

std::optional<json> read_under(const fs::path& file, const RunKey& key) {
  std::optional<json> whole = read(file);
  if (whole &&
      (whole->at("data") != key.data || !key.has_settings_of(RunKey{whole->at("settings")})))
    whole.reset();
  return whole;
}

// Versions 1 and 2 have the first revision of every method.
bool is_of(const Task& task, const json& whole) {
  return whole.value("revision", 1) == task.revision;
}

std::vector<fs::path> own_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const fs::path kind = entry.path().extension();
    if (kind == ".task" || kind == ".place" || kind == ".key" || kind == ".partial" ||
        kind == ".flag")
      files.push_back(entry.path());
  }
  return sorted(files);
}

}  // namespace

Checkpoints::Checkpoints(const fs::path& result_folder) : folder_(result_folder / "checkpoints") {}

bool Checkpoints::exist() const {
  return !own_files(folder_).empty();
}

bool Checkpoints::hold_work() const {
  return std::ranges::any_of(own_files(folder_), [](const fs::path& file) {
    return file.extension() == ".task" || file.extension() == ".place";
  });
}

// Every file holds the key, so the loss of any one does not lose it.
std::optional<RunKey> Checkpoints::key() const {
  for (const fs::path& file : own_files(folder_)) {
    if (auto found = key_in(file)) return found;
  }
  return std::nullopt;
}

void Checkpoints::use(const RunKey& key) {
  key_ = key;
}

void Checkpoints::save_key() const {
  write(folder_ / key_name, key_, nullptr);
}

void Checkpoints::save(const Task& task, const TaskResult& result) const {
  write(folder_ / (task.name + ".task"), key_, packed(result), task.revision);
  std::error_code ignored;
  fs::remove(folder_ / (task.name + ".place"), ignored);
}

std::optional<TaskResult> Checkpoints::load(const Task& task) const {
  const auto whole = read_under(folder_ / (task.name + ".task"), key_);
  if (!whole || !is_of(task, *whole)) return std::nullopt;
  const json& content = whole->at("content");
  if (whole->at("format_version") != 1) return unpacked_result(content);
  return TaskResult{task_value_of_version1(task.name, unpacked_state(content.at("values"))),
                    content.at("failure")};
}

bool Checkpoints::has_file(const Task& task) const {
  return fs::exists(folder_ / (task.name + ".task"));
}

bool Checkpoints::is_outdated(const Task& task) const {
  return std::ranges::any_of(std::array{".task", ".place"}, [&](const char* kind) {
    const auto whole = read_under(folder_ / (task.name + kind), key_);
    return whole && !is_of(task, *whole);
  });
}

void Checkpoints::save_place(const Task& task, const SavedSteps& states) const {
  write(folder_ / (task.name + ".place"), key_, packed(states), task.revision);
}

SavedSteps Checkpoints::load_place(const Task& task) const {
  const auto whole = read_under(folder_ / (task.name + ".place"), key_);
  return whole && is_of(task, *whole) ? unpacked_places(whole->at("content")) : SavedSteps();
}

void Checkpoints::set_stop_flag(bool raised) const {
  std::error_code ignored;
  raised ? std::ofstream(folder_ / "stop.flag").close()
         : void(fs::remove(folder_ / "stop.flag", ignored));
}

bool Checkpoints::has_stop_flag() const {
  std::error_code ignored;
  return fs::exists(folder_ / "stop.flag", ignored);
}

void Checkpoints::save_intent(const RunKey& key) const {
  write(folder_ / intent_name, key, nullptr);
}

std::optional<RunKey> Checkpoints::intent() const {
  return key_in(folder_ / intent_name);
}

void Checkpoints::keep_key_as_intent() const {
  std::error_code ignored;
  fs::rename(folder_ / key_name, folder_ / intent_name, ignored);
}

void Checkpoints::remove_intent() const {
  unlink((folder_ / intent_name).c_str());
  rmdir(folder_.c_str());  // Fails unless it is empty.
}

void Checkpoints::remove() const {
  std::error_code ignored;
  for (const fs::path& file : own_files(folder_)) fs::remove(file, ignored);
  rmdir(folder_.c_str());
}

}  // namespace cosift
