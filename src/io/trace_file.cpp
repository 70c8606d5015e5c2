#include "io/trace_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <string>
#include <tuple>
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

/// Perfetto would treat a tid of 0 as the thread whose tid equals the pid.
int tid_of(int thread) { return thread + 1; }

/// One JSON event on each line, separated by commas.
std::string events_of_rank(const Timeline& timeline, int per_step, int rank, Nanoseconds origin) {
  std::string text = fmt::format(
      R"({{"ph":"M","name":"process_name","pid":{0},"tid":0,"args":{{"name":"rank {0}"}}}})", rank);
  const auto out = std::back_inserter(text);
  for (int thread = 0; thread < timeline.threads(); ++thread) {
    const int tid = tid_of(thread);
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

/// Collective. On the root, each rank's messages, with times from `origin`.
std::vector<std::vector<MessageEvent>> gather_messages(const Timeline& timeline, Nanoseconds origin,
                                                       const Communicator& ranks) {
  std::vector<MessageEvent> own;
  for (int thread = 0; thread < timeline.threads(); ++thread) {
    std::ranges::copy(timeline.messages(thread), std::back_inserter(own));
  }
  for (MessageEvent& message : own) message.time -= origin;
  std::ranges::sort(own, {}, &MessageEvent::time);
  return ranks.gather(std::span<const MessageEvent>(own));
}

/// A flow event for each end of each message that was both sent and received in the traced steps.
/// Each begins with a comma.
std::string flows_of(const std::vector<std::vector<MessageEvent>>& of_ranks, int per_step) {
  struct Ends {
    std::vector<const MessageEvent*> sends;
    std::vector<const MessageEvent*> arrivals;
  };
  std::map<std::tuple<StageIndex, int, int, bool, int>, Ends> channels;
  for (int rank = 0; rank < std::ssize(of_ranks); ++rank) {
    for (const MessageEvent& end : of_ranks[rank]) {
      Ends& ends = channels[{end.stage, end.is_send ? rank : end.peer,
                             end.is_send ? end.peer : rank, end.is_halo, end.tag}];
      (end.is_send ? ends.sends : ends.arrivals).push_back(&end);
    }
  }
  std::string text;
  std::int64_t id = 0;
  const auto add = [&](const MessageEvent& end, int rank) {
    fmt::format_to(std::back_inserter(text),
                   ",\n"
                   R"({{"ph":{},"name":"{}","cat":"message","id":{},"pid":{},"tid":{},"ts":{},)"
                   R"("args":{{"step":{},"stage":{},"bytes":{}}}}})",
                   end.is_send ? R"("s")" : R"("f","bp":"e")", end.is_halo ? "halo" : "charge", id,
                   rank, tid_of(end.thread), microseconds(end.time), end.stage / per_step + 1,
                   end.stage % per_step, end.bytes);
  };
  for (const auto& [channel, ends] : channels) {
    // Spare arrivals were sent before the trace began, and spare sends arrive after its end.
    const std::size_t count = std::min(ends.sends.size(), ends.arrivals.size());
    for (std::size_t place = 0; place < count; ++place) {
      const MessageEvent& send = *ends.sends[place];
      const MessageEvent& arrival = *ends.arrivals[ends.arrivals.size() - count + place];
      ++id;
      add(send, arrival.peer);
      // Perfetto turns a flow round if it ends in a slice that began before the send, as a wait for
      // a late message does. So the flow ends in an instant of its own.
      fmt::format_to(std::back_inserter(text),
                     ",\n"
                     R"({{"ph":"i","name":"arrival","cat":"message","pid":{},"tid":{},"ts":{}}})",
                     send.peer, tid_of(arrival.thread), microseconds(arrival.time));
      add(arrival, send.peer);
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
  const auto messages = gather_messages(timeline, origin, ranks);
  const std::optional<Nanoseconds> end = timeline.end_of_trace();
  const std::vector<std::string> ends = ranks.gather(end ? microseconds(*end - origin) : "null");
  ranks.on_root([&] {
    std::string text = fmt::format(
        R"({{"displayTimeUnit":"ms","otherData":{{"variant":"{}","first_step":{},"last_step":{},)"
        R"("ends":[{}]}},"traceEvents":[)",
        setup.parallel.variant, steps.first, steps.last, fmt::join(ends, ","));
    const char* separator = "\n";
    for (std::string& events : rank_events) {
      text += std::exchange(separator, ",\n");
      text += std::exchange(events, {});
    }
    text += flows_of(messages, stages_per_step(setup));
    text += "\n]}\n";
    write_file_atomically(path, text);
  });
}

}  // namespace vlasotile
