#include "bench/slow_network/network.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <string>
#include <thread>
#include <utility>

#include "bench/slow_network/stated_delay.hpp"

namespace vlasotile::bench {
namespace {

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int size_of(MPI_Comm ranks) {
  int size = 0;
  PMPI_Comm_size(ranks, &size);
  return size;
}

int rank_in_world(int rank, MPI_Comm ranks) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(ranks, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  int in_world = 0;
  PMPI_Group_translate_ranks(group, 1, &rank, world, &in_world);
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  return in_world;
}

/// Ends the program. Every rank must call it with the same message.
[[noreturn]] void refuse(const std::string& message) {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::cerr << "error: " + message + '\n';
  PMPI_Finalize();
  std::_Exit(2);
}

double number_setting(const std::string& name, double fallback, double least,
                      const std::string& meaning) {
  const char* text = std::getenv(name.c_str());
  if (text == nullptr) return fallback;
  char* end = nullptr;
  const double value = std::strtod(text, &end);
  if (end == text || *end != '\0' || !std::isfinite(value) || value < least) {
    refuse(name + " is \"" + text + "\"; set it to " + meaning);
  }
  return value;
}

double seconds_setting(const std::string& name) {
  return number_setting(name, 0, 0, "seconds, such as 1e-3");
}

/// Keeps the real messages moving, and leaves the core to others while `time` is far off.
void idle_towards(double time) {
  int pending = 0;
  PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending, MPI_STATUS_IGNORE);
  if (time - now() > 500e-6) {
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  } else {
    std::this_thread::yield();
  }
}

void require_one_machine() {
  MPI_Comm node = MPI_COMM_NULL;
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  if (size_of(node) != size_of(MPI_COMM_WORLD)) {
    refuse("the slow network needs one clock; start all the ranks on one machine");
  }
  PMPI_Comm_free(&node);
}

}  // namespace

Network::Network()
    : slowdown_(number_setting("VLASOTILE_EMULATED_SLOWDOWN", 1, 1, "a whole number from 1")),
      latency_(slowdown_ * seconds_setting("VLASOTILE_NETWORK_LATENCY")),
      bandwidth_(number_setting("VLASOTILE_NETWORK_BANDWIDTH",
                                std::numeric_limits<double>::infinity(), 1,
                                "bytes a second, such as 1e9") /
                 slowdown_),
      seconds_per_call_(slowdown_ * seconds_setting("VLASOTILE_NETWORK_SECONDS_PER_CALL")),
      seconds_per_receive_(slowdown_ * seconds_setting("VLASOTILE_NETWORK_SECONDS_PER_RECEIVE")) {
  const char* text = std::getenv("VLASOTILE_NETWORK_DELAYS");
  const std::string delays = text == nullptr ? "all" : text;
  if (delays != "all" && delays != "halo") {
    refuse("VLASOTILE_NETWORK_DELAYS is \"" + delays + "\"; set it to halo or all");
  }
  delays_collectives_ = delays == "all";
  require_one_machine();
  due_times_.emplace();
}

void Network::add_persistent(MPI_Request request, Envelope envelope, MPI_Comm ranks) {
  envelope.peer = rank_in_world(envelope.peer, ranks);
  persistent_[request] = envelope;
}

void Network::start(MPI_Request request) {
  const auto found = persistent_.find(request);
  if (found != persistent_.end()) start(request, found->second);
}

void Network::start_once(MPI_Request request, Envelope envelope, MPI_Comm ranks) {
  if (!delays_collectives_) return;
  envelope.peer = rank_in_world(envelope.peer, ranks);
  // Apart from the halo's tags, which belong to another communicator.
  envelope.tag = -1 - envelope.tag;
  start(request, envelope);
}

void Network::start(MPI_Request request, const Envelope& envelope) {
  sleep_in_place_of_work(seconds_per_call_);
  if (envelope.is_send) {
    link_free_at_ = std::max(link_free_at_, now()) + envelope.bytes / bandwidth_;
    due_times_.value().post(envelope.peer, envelope.tag, link_free_at_ + latency_);
  } else {
    holds_[request] = {envelope, {}};
  }
}

double Network::collective_seconds(double bytes, MPI_Comm ranks) const {
  if (!delays_collectives_) return 0;
  return std::ceil(std::log2(size_of(ranks))) * (latency_ + bytes / bandwidth_);
}

void Network::start_collective(MPI_Request request, double bytes, MPI_Comm ranks) {
  if (!delays_collectives_ || size_of(ranks) == 1) return;
  Hold& hold = holds_[request];
  hold.due = {now() + collective_seconds(bytes, ranks), 0};
  PMPI_Iallreduce(MPI_IN_PLACE, &hold.due->time, 1, MPI_DOUBLE, MPI_MAX, ranks, &hold.agreement);
}

void Network::finish_collective(double bytes, MPI_Comm ranks) {
  const double due = now() + collective_seconds(bytes, ranks);
  while (now() < due) idle_towards(due);
}

bool Network::holds(MPI_Request request) {
  const auto found = holds_.find(request);
  if (found == holds_.end()) return false;
  Hold& hold = found->second;
  int is_agreed = 0;
  PMPI_Test(&hold.agreement, &is_agreed, MPI_STATUS_IGNORE);
  if (!hold.due) hold.due = due_times_.value().take(hold.envelope.peer, hold.envelope.tag);
  if (is_agreed == 0 || !hold.due || now() < hold.due->time) return true;
  if (const std::uint64_t number = hold.due->number; number > messages_taken_in_) {
    const auto messages = static_cast<double>(number - std::exchange(messages_taken_in_, number));
    sleep_in_place_of_work(messages * seconds_per_receive_);
  }
  holds_.erase(found);
  return false;
}

void Network::wait_while_held(MPI_Request request) {
  while (holds(request)) {
    const Hold& hold = holds_.at(request);
    idle_towards(hold.agreement == MPI_REQUEST_NULL && hold.due ? hold.due->time : 0);
  }
}

}  // namespace vlasotile::bench
