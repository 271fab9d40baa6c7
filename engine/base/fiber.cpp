#include "engine/base/fiber.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace cosift {
namespace {

// Several times what Eigen and OpenBLAS put there. Only the pages in use take memory.
constexpr std::size_t stack_bytes = std::size_t{4} << 20;
constexpr std::size_t guard_bytes = std::size_t{1} << 16;

struct Unmap {
  void operator()(void* stack) const { munmap(stack, stack_bytes); }
};

// AddressSanitizer has to be told which stack is in use.
#ifdef __SANITIZE_ADDRESS__
void announce(void** kept, const ucontext_t& to) {
  __sanitizer_start_switch_fiber(kept, to.uc_stack.ss_sp, to.uc_stack.ss_size);
}

void arrive(void* kept, ucontext_t& from) {
  __sanitizer_finish_switch_fiber(kept, const_cast<const void**>(&from.uc_stack.ss_sp),
                                  &from.uc_stack.ss_size);
}
#else
void announce(void** /*kept*/, const ucontext_t& /*to*/) {}
void arrive(void* /*kept*/, ucontext_t& /*from*/) {}
#endif

// Not swapcontext, on which AddressSanitizer prints a warning.
[[gnu::noinline]] void switch_over(ucontext_t& from, ucontext_t& to) {
  void* kept = nullptr;
  volatile bool is_back = false;
  getcontext(&from);
  if (is_back) return arrive(kept, to);
  is_back = true;
  announce(&kept, to);
  setcontext(&to);
}

}  // namespace

struct Fiber::State {
  std::function<void()> work;
  std::unique_ptr<void, Unmap> stack = {};
  ucontext_t own = {};
  ucontext_t caller = {};
  std::exception_ptr failure = {};
  bool is_done = false;

  // makecontext passes nothing wider than an int.
  static void enter(std::uint32_t high, std::uint32_t low) {
    State& state = *std::bit_cast<State*>(std::uint64_t{high} << 32 | low);
    arrive(nullptr, state.caller);
    try {
      state.work();
    } catch (...) {
      state.failure = std::current_exception();
    }
    state.is_done = true;
    announce(nullptr, state.caller);
    setcontext(&state.caller);
  }
};

Fiber::Fiber(std::function<void()> work) : state_(std::make_unique<State>(State{std::move(work)})) {
  void* const stack = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack == MAP_FAILED) throw std::bad_alloc();
  state_->stack.reset(stack);
  if (mprotect(stack, guard_bytes, PROT_NONE) != 0) throw std::bad_alloc();
  getcontext(&state_->own);
  state_->own.uc_stack.ss_sp = stack;
  state_->own.uc_stack.ss_size = stack_bytes;
  const auto address = std::bit_cast<std::uint64_t>(state_.get());
  makecontext(&state_->own, reinterpret_cast<void (*)()>(&State::enter), 2,
              static_cast<std::uint32_t>(address >> 32), static_cast<std::uint32_t>(address));
}

Fiber::~Fiber() = default;

void Fiber::resume() {
  switch_over(state_->caller, state_->own);
  if (state_->failure) std::rethrow_exception(std::exchange(state_->failure, {}));
}

void Fiber::pause() {
  switch_over(state_->own, state_->caller);
}

bool Fiber::is_done() const {
  return state_->is_done;
}

}  // namespace cosift
