#include "io/trace_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>

#include "io/file.hpp"
#include "physics/methods.hpp"

namespace vlasotile {
namespace {

/// Collective. The time on this rank's clock at which the first event of any rank begins.
Nanoseconds local_origin(const Timeline& timeline, const Communicator& ranks) {
  // The reduction is in doubles, which hold nanoseconds exactly only as offsets from a common time.
  const Nanoseconds now =
      std::stoll(ranks.broadcast(std::to_string(clock_now()))) + ranks.clock_offset(clock_now);
  Nanoseconds earliest = 0;
  for (int thread = 0; thread < timeline.threads(); ++thread) {
    for (const TraceEvent& event : timeline.events(thread)) {
      earliest = std::min(earliest, event.begin - now);
    }
  }
  return now + static_cast<Nanoseconds>(ranks.min(static_cast<double>(earliest)));
}

std::string microseconds(Nanoseconds time) {
  return fmt::format("{}.{:03}", time / 1000, time % 1000);
}

/// One JSON event on each line, separated by commas.
std::string events_of_rank(const Timeline& timeline, int per_step, int rank, Nanoseconds origin) {
  std::string text = fmt::format(
      R"({{"ph":"M","name":"process_name","pid":{0},"tid":0,"args":{{"name":"rank {0}"}}}})", rank);
  const auto out = std::back_inserter(text);
  for (int thread = 0; thread < timeline.threads(); ++thread) {
    // Perfetto would treat a tid of 0 as the thread whose tid equals the pid.
    const int tid = thread + 1;
    fmt::format_to(
        out,
        ",\n"
        R"({{"ph":"M","name":"thread_name","pid":{0},"tid":{1},"args":{{"name":"thread {2}"}}}})",
        rank, tid, thread);
    // Viewers want an event before those nested in it.
    std::vector<TraceEvent> events(timeline.events(thread).begin(), timeline.events(thread).end());
    std::ranges::sort(events, {},
                      [](const TraceEvent& event) { return std::pair(event.begin, -event.end); });
    for (const TraceEvent& event : events) {
      fmt::format_to(
          out,
          ",\n"
          R"({{"ph":"X","name":"{}","cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},)"
          R"("args":{{"step":{},"stage":{}{}}}}})",
          name_of(event.activity), name_of(phase_of(event.activity)), rank, tid,
          microseconds(event.begin - origin), microseconds(event.end - event.begin),
          event.stage / per_step + 1, event.stage % per_step,
          event.tile == TraceEvent::no_tile ? "" : fmt::format(R"(,"tile":{})", event.tile));
    }
  }
  return text;
}

}  // namespace

void write_trace(const std::filesystem::path& path, const Timeline& timeline, const Case& setup,
                 StepRange steps, const Communicator& ranks) {
  const Nanoseconds origin = local_origin(timeline, ranks);
  std::vector<std::string> rank_events =
      ranks.gather(events_of_rank(timeline, stages_per_step(setup), ranks.rank(), origin));
  ranks.on_root([&] {
    std::string text = fmt::format(
        R"({{"displayTimeUnit":"ms","otherData":{{"variant":"{}","first_step":{},"last_step":{}}},)"
        R"("traceEvents":[)",
        setup.parallel.variant, steps.first, steps.last);
    const char* separator = "\n";
    for (std::string& events : rank_events) {
      text += std::exchange(separator, ",\n");
      text += std::exchange(events, {});
    }
    text += "\n]}\n";
    write_file_atomically(path, text);
  });
}

}  // namespace vlasotile
