#include "drivers/package/loaded_models.h"

#include <algorithm>
#include <list>
#include <mutex>

namespace cosift::package {
namespace {

struct LoadedModel {
  std::string bytes;
  std::shared_ptr<const StoredModel> model;
};

std::mutex loaded_mutex;
std::list<LoadedModel> loaded;  // The last one used comes first.

}  // namespace

std::shared_ptr<const StoredModel> loaded_model(const std::string& bytes, const std::string& name) {
  constexpr std::size_t most_models = 32;
  constexpr std::size_t most_bytes = 32'000'000;
  std::unique_lock lock(loaded_mutex);
  if (const auto found = std::ranges::find(loaded, bytes, &LoadedModel::bytes);
      found != loaded.end()) {
    loaded.splice(loaded.begin(), loaded, found);
    return found->model;
  }
  lock.unlock();
  auto model = std::make_shared<const StoredModel>(read_model(hdf5::Node::open_image(bytes, name)));
  if (bytes.size() > most_bytes) return model;
  lock.lock();
  loaded.push_front({bytes, model});
  std::size_t held = 0;
  for (const LoadedModel& one : loaded) held += one.bytes.size();
  for (; held > most_bytes || loaded.size() > most_models; loaded.pop_back())
    held -= loaded.back().bytes.size();
  return model;
}

}  // namespace cosift::package
