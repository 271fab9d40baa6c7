#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <utility>

#include "drivers/commands/dispatch.h"
#include "drivers/package/earlier_choices.h"
#include "drivers/package/fork_gate.h"
#include "drivers/package/frames.h"
#include "drivers/package/guarded.h"
#include "drivers/package/loaded_models.h"
#include "drivers/run/blas.h"
#include "drivers/run/in_memory.h"
#include "drivers/run/launch.h"
#include "engine/methods/catalogue.h"
#include "io/version.h"

namespace cosift::package {
namespace {

void hold_inputs(const Communicator& comm, const Request& request, const Arguments& arguments,
                 InMemory& memory) {
  if (request.data) {
    Source& source = memory.data.emplace(source_of(comm, *request.data, arguments.text("DATA")));
    if (comm.is_root() && request.command != "predict")
      warn_of_unused_numbers(source, *request.data);
  }
  const Files& earlier = request.earlier;
  if (earlier.contains("model.h5") && arguments.has("MODEL"))
    memory.model = loaded_model(earlier.at("model.h5"), "model.h5");
  if (earlier.contains("run.h5"))
    memory.run = read_run_file(hdf5::Node::open_image(earlier.at("run.h5"), "run.h5"));
  for (const auto& [name, genes] : request.lists) {
    if (genes.empty())
      throw input_error("'{}' lists no gene. Give at least one.", arguments.text(name));
    memory.lists[name] = normalised(genes);
  }
  memory.array_print = [&memory] { return print_of_array(*data_in_memory(&memory)); };
  memory.overlap_with_choosers = [&memory](const Names& genes, const SeenSamples& samples) {
    return overlap_with_choosers(genes, samples, data_in_memory(&memory));
  };
  memory.class_type = request.class_type;
  memory.wants_predictions_only = request.wants_predictions_only;
}

void take_outputs(InMemory& memory, Reply& reply) {
  reply.files = std::move(memory.files.bytes);
  for (const auto& [name, table] : memory.files.tables)
    reply.tables[std::filesystem::path(name).stem()] = frame_of(table);
  if (!memory.predictions) return;
  const PredictionTable& table = memory.predictions->predictions;
  reply.predictions = table.values;
  reply.survival = memory.predictions->survival.values;
  for (Index i = 0; i < table.samples(); ++i) reply.calls.push_back(table.call(i));
}

// Once in a process, and only after work of a size that BLAS can hold up.
void warn_of_slow_blas(const InMemory& memory, Console& console) {
  constexpr Index least_values = 1'000'000;
  static std::atomic<bool> has_looked = false;
  if (std::ssize(memory.seen.names) * memory.genes_used < least_values || has_looked.exchange(true))
    return;
  if (const std::string fault = slow_blas_warning(); !fault.empty()) console.warn(fault);
}

// Collective.
void run_on(const Communicator& comm, const Request& request, const Language& language,
            const Terminal& terminal, StopToken stop, Reply& reply) {
  const Command& command = command_named(request.command);
  const Syntax syntax = Language::in_memory(command.syntax);
  const OptionValues values = language.options_of(request.options, syntax);
  Arguments arguments(syntax, values, {});
  if (command.settle_defaults != nullptr) command.settle_defaults(arguments);
  InMemory memory;
  hold_inputs(comm, request, arguments, memory);
  Console console(comm.is_root(), /*quiet=*/false, terminal);
  run_command(command, {{comm, console, stop, &memory}, arguments});
  if (comm.is_root() && (request.command == "fit" || request.command == "cv"))
    remember_choice(memory);
  warn_of_slow_blas(memory, console);
  reply.warnings = console.warnings();
  take_outputs(memory, reply);
}

}  // namespace

struct Call::State {
  Request request;
  std::atomic<bool> stop_is_wanted = false;
  std::mutex news_mutex = {};
  std::string news = {};
  std::future<Reply> reply = {};

  Reply run() {
    const Language language(request.words);
    Reply made;
    const Terminal terminal{[&](std::string_view text) { made.printed += text; },
                            [&](std::string_view text) {
                              const std::scoped_lock lock(news_mutex);
                              if (request.progress != Request::Progress::none) news += text;
                            },
                            [&](std::string_view text) { return language.respell(text); },
                            request.progress == Request::Progress::bar,
                            /*prints_warnings=*/false};
    guarded(language, [&] {
      const SerialBlas serial;
      const Communicator ranks = request.communicator
                                     ? Communicator::duplicate(*request.communicator)
                                     : Communicator::self();
      ranks.watch([&](const Communicator& comm) {
        run_on(comm, request, language, terminal, StopToken(stop_is_wanted), made);
      });
    });
    return made;
  }
};

Call::Call(Request request, bool at_once) : state_(new State{std::move(request)}) {
  state_->reply = std::async(at_once ? std::launch::deferred : std::launch::async,
                             [state = state_.get()] { return state->run(); });
  if (at_once) state_->reply.wait();
}

// The future waits for its thread, and is the first member to go.
Call::~Call() {
  stop();
}

bool Call::wait_for(double seconds) {
  return !state_->reply.valid() || state_->reply.wait_for(std::chrono::duration<double>(seconds)) ==
                                       std::future_status::ready;
}

void Call::stop() {
  state_->stop_is_wanted = true;
}

std::string Call::news() {
  const std::scoped_lock lock(state_->news_mutex);
  return std::exchange(state_->news, {});
}

Reply Call::reply() {
  return state_->reply.get();
}

void initialise() {
  ForkGate::install();
  restore_hangup_signal();
}

std::string version() {
  return std::string(cosift::version());
}

std::string default_method() {
  return std::string(cosift::default_method);
}

}  // namespace cosift::package
