#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/index.h"

namespace cosift {

/// Part `part` of `total` items cut into `parts` contiguous pieces of nearly equal size.
inline Range block_of(Index total, Index parts, Index part) {
  return {total * part / parts, total * (part + 1) / parts};
}

/// The collectives that a rank has joined, and the bytes that it sent or received in them.
struct Traffic {
  Index calls = 0;
  Index bytes = 0;
};

class Transport;

/// A group of ranks and its collectives. The ranks are MPI's, or threads of this process. Every
/// member is collective except rank, size, is_root, shares_memory, share_of and traffic. A group of
/// one never calls MPI.
class Communicator {
 public:
  /// A duplicate of MPI_COMM_WORLD, or this process alone if MPI was not started.
  static Communicator world();

  /// This rank alone.
  static Communicator self();

  /// A duplicate of the caller's communicator, given as MPI_Comm_c2f returns it.
  static Communicator duplicate(int fortran_handle);

  /// Runs `work` on `count` threads, of which the caller's is the root. If one throws, the others
  /// unwind at their next collective, and the first failure is rethrown here.
  static void on_threads(int count, const std::function<void(const Communicator&)>& work);

  /// The ranks that pass the same `group`, in their present order.
  Communicator split(int group) const;

  /// The ranks on this one's computer.
  Communicator node() const;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  /// Whether there are other ranks, and they are threads.
  bool shares_memory() const;

  /// This rank's piece of `total` items; it may be empty.
  Range share_of(Index total) const { return block_of(total, size_, rank_); }

  /// In this group, the one that it was split from, and their other parts.
  Traffic traffic() const;

  void sum(std::span<double> values) const;
  double sum(double value) const;
  Index sum(Index value) const;
  /// Modulo 2⁶⁴.
  void wrapping_sum(std::span<std::uint64_t> values) const;
  void min(std::span<double> values) const;
  Index min(Index value) const;

  template <class T>
  void broadcast(std::span<T> values, int from = 0) const {
    broadcast_bytes(std::as_writable_bytes(values), from);
  }

  /// A number, string or vector as rank `from` has it.
  template <class T>
  T from_rank(T value, int from) const {
    if constexpr (std::is_trivially_copyable_v<T>) {
      broadcast(std::span(&value, 1), from);
    } else {
      value.resize(from_rank(value.size(), from));
      broadcast(std::span(value), from);
    }
    return value;
  }

  template <class T>
  T from_root(T value) const {
    return from_rank(std::move(value), 0);
  }

  /// Among ranks that share memory: a copy of the root's object, of any type.
  template <class T>
  T shared_from_root(const T& object) const {
    T copy;
    const T* original = from_root(&object);
    agree([&] { copy = *original; });
    return copy;
  }

  /// Every rank's values in rank order, on all ranks.
  template <class T>
  auto all_gather(std::span<T> mine) const {
    return collect<std::remove_const_t<T>>(mine, Recipients::all);
  }

  /// Every rank's values in rank order on the root; nothing elsewhere.
  template <class T>
  auto gather(std::span<T> mine) const {
    return collect<std::remove_const_t<T>>(mine, Recipients::root);
  }

  /// The reverse of gather: this rank's `count` of the values that the root has.
  template <class T>
  std::vector<T> scatter(const std::vector<T>& all, Index count) const {
    std::vector<T> mine(count);
    scatter_items(all.data(), mine.data(), counts_of(count), sizeof(T));
    return mine;
  }

  /// Sends rank r the next `send_counts[r]` values, and receives in rank order.
  void all_to_all(std::span<const double> send, const Indices& send_counts,
                  std::span<double> receive, const Indices& receive_counts) const;

  /// Sends each rank its list, and returns the list from each rank.
  template <class T>
  std::vector<std::vector<T>> exchange(const std::vector<std::vector<T>>& outgoing) const {
    static_assert(std::is_trivially_copyable_v<T>);
    Indices send_counts;
    std::vector<T> sent;
    for (const std::vector<T>& list : outgoing) {
      send_counts.push_back(std::ssize(list));
      sent.insert(sent.end(), list.begin(), list.end());
    }
    const Indices counts = counts_for_me(send_counts);
    std::vector<T> received(std::reduce(counts.begin(), counts.end()));
    swap_items(sent.data(), send_counts, received.data(), counts, sizeof(T));
    std::vector<std::vector<T>> incoming;
    auto next = received.begin();
    for (const Index count : counts) {
      incoming.emplace_back(next, next + count);
      next += count;
    }
    return incoming;
  }

  /// Every rank's count, on all ranks.
  Indices counts_of(Index mine) const;

  /// Runs work that may fail on some ranks, then throws the lowest such rank's failure as an Error
  /// on all of them. The work must not communicate.
  void agree(const std::function<void()>& work) const;

  /// As agree, with work for the root alone.
  void on_root(const std::function<void()>& work) const;

  /// Runs work that communicates within parts of this group. If any part throws an Error, all ranks
  /// do; a failure goes before a stop.
  void together(const std::function<void()>& work) const;

  /// As agree, for work that communicates: whatever one rank throws, and wherever, is an Error on
  /// all. The work must use the group that it is given, and not split it. There each collective
  /// begins with a small one that asks whether a rank has failed.
  void watch(const std::function<void(const Communicator&)>& work) const;

 private:
  enum class Recipients : bool { root, all };

  Communicator() = default;
  explicit Communicator(std::shared_ptr<const Transport> transport,
                        std::shared_ptr<Traffic> traffic = std::make_shared<Traffic>());

  void begin_call(Index bytes) const;
  template <class T, class Kind>
  void reduce(std::span<T> values, Kind reduction) const;
  Indices counts_for_me(const Indices& send_counts) const;
  void swap_items(const void* send, const Indices& send_counts, void* receive,
                  const Indices& receive_counts, std::size_t item_bytes) const;
  void scatter_items(const void* all, void* mine, const Indices& counts,
                     std::size_t item_bytes) const;
  void broadcast_bytes(std::span<std::byte> bytes, int from) const;
  void collect_items(const void* mine, void* all, const Indices& counts, std::size_t item_bytes,
                     Recipients recipients) const;

  template <class T>
  std::vector<T> collect(std::span<const T> mine, Recipients recipients) const {
    static_assert(std::is_trivially_copyable_v<T>);
    const Indices counts = counts_of(std::ssize(mine));
    const bool receives = recipients == Recipients::all || is_root();
    std::vector<T> all(receives ? std::reduce(counts.begin(), counts.end()) : 0);
    collect_items(mine.data(), all.data(), counts, sizeof(T), recipients);
    return all;
  }

  std::shared_ptr<const Transport> transport_;
  std::shared_ptr<Traffic> traffic_;
  int rank_ = 0;
  int size_ = 1;
  bool is_watched_ = false;
};

}  // namespace cosift
