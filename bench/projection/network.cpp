#include "bench/projection/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/Mailbox.hpp>
#include <simgrid/s4u/NetZone.hpp>

namespace vlasotile::projection {
namespace {

namespace s4u = simgrid::s4u;

constexpr int collective_tag = -1;
constexpr int scan_tag = -2;
/// And those below it.
constexpr int first_charge_tag = -3;

s4u::Mailbox* mailbox_of(int sender, int receiver, int tag) {
  return s4u::Mailbox::by_name(fmt::format("{}>{}:{}", sender, receiver, tag));
}

// Only sizes travel, but SimGrid wants a payload and a place for it.

void start_send(const Machine& machine, s4u::Mailbox* mailbox, double bytes) {
  spend(machine.message_seconds);
  mailbox->put_init(mailbox, std::llround(bytes))->detach();
}

s4u::CommPtr start_receive(s4u::Mailbox* mailbox) {
  static void* payload = nullptr;
  return mailbox->get_async<void>(&payload);
}

}  // namespace

std::vector<s4u::Host*> build_fat_tree(const Machine& machine) {
  // Leaf switches of 48 ports.
  constexpr unsigned nodes_per_leaf = 32;
  constexpr unsigned uplinks = 16;
  const auto nodes = static_cast<unsigned>(machine.nodes);
  const unsigned leaves = std::max(2U, nodes / nodes_per_leaf);

  std::vector<s4u::Host*> hosts;
  using Place = std::vector<unsigned long>;
  const auto add_host = [&](s4u::NetZone* zone, const Place&, unsigned long id) {
    hosts.push_back(zone->create_host(fmt::format("node{}", id), 1.0)->seal());
    return std::pair(hosts.back()->get_netpoint(), nullptr);
  };
  // Within a node a message is a copy by one core, however many others are under way.
  const auto add_memory = [&](s4u::NetZone* zone, const Place&, unsigned long id) {
    return zone->create_link(fmt::format("memory{}", id), machine.core_bytes_per_second())
        ->set_latency(machine.link_seconds)
        ->set_sharing_policy(s4u::Link::SharingPolicy::FATPIPE)
        ->seal();
  };
  s4u::create_fatTree_zone("cluster", nullptr, {2, {nodes_per_leaf, leaves}, {1, uplinks}, {1, 1}},
                           {add_host, add_memory, {}}, machine.link_bytes_per_second,
                           machine.link_seconds, s4u::Link::SharingPolicy::SPLITDUPLEX)
      ->seal();
  hosts.resize(nodes);
  return hosts;
}

double now() { return s4u::Engine::get_clock(); }

void spend(double seconds) {
  if (seconds >= clock_resolution) s4u::this_actor::sleep_for(seconds);
}

Halo::Halo(const Machine& machine, const RankWork& work, int rank)
    : machine_(machine), work_(work) {
  for (const Transfer& to : work.sends) {
    sends_.emplace_back().mailbox = mailbox_of(rank, to.peer, to.tag);
  }
  for (const Transfer& from : work.receives) {
    receives_.emplace_back().mailbox = mailbox_of(from.peer, rank, from.tag);
  }
}

void Halo::post_receives() {
  spend(machine_.message_seconds * receives_.size());
  for (Incoming& message : receives_) message.transfer = start_receive(message.mailbox);
  for (std::size_t message = 0; message < sends_.size(); ++message) {
    sends_[message] = {sends_[message].mailbox, work_.sends[message].parcels, 0, false};
  }
}

void Halo::note_packed(const TileWork& tile, double time) {
  for (const int message : tile.sends) {
    --sends_[message].unpacked_parcels;
    sends_[message].packed_at = std::max(sends_[message].packed_at, time);
  }
}

void Halo::send(std::size_t message) {
  start_send(machine_, sends_[message].mailbox, work_.sends[message].bytes);
  sends_[message].sent = true;
}

void Halo::send_packed() {
  for (std::size_t message = 0; message < sends_.size(); ++message) {
    const Outgoing& outgoing = sends_[message];
    const bool packed =
        outgoing.unpacked_parcels == 0 && outgoing.packed_at <= now() + clock_resolution;
    if (packed && !outgoing.sent) send(message);
  }
}

void Halo::send_rest() {
  for (std::size_t message = 0; message < sends_.size(); ++message) {
    if (!sends_[message].sent) send(message);
  }
}

void Halo::poll() {
  for (Incoming& message : receives_) {
    if (message.transfer && message.transfer->test()) message = {message.mailbox, nullptr, now()};
  }
}

void Halo::await_any(double deadline) const {
  std::vector<s4u::CommPtr> awaited;
  for (const Incoming& message : receives_) {
    if (message.transfer) awaited.push_back(message.transfer);
  }
  if (awaited.empty()) return;
  constexpr double for_ever = -1;
  s4u::Comm::wait_any_for(awaited, std::isinf(deadline) ? for_ever : deadline - now());
}

void Halo::wait_for_receives() {
  for (Incoming& message : receives_) {
    if (!message.transfer) continue;
    message.transfer->wait();
    message = {message.mailbox, nullptr, now()};
  }
}

bool Halo::has_pieces(const TileWork& tile, double time) const {
  return std::ranges::all_of(tile.receives, [&](int message) {
    return !receives_[message].transfer && receives_[message].noted_at <= time;
  });
}

void Collective::sendrecv(int distance, double bytes,
                          const std::function<void()>& meanwhile) const {
  const int partner = rank_ + ((place() ^ distance) - place()) * stride_;
  spend(machine_.message_seconds);
  const s4u::CommPtr reply = start_receive(mailbox_of(partner, rank_, collective_tag));
  start_send(machine_, mailbox_of(rank_, partner, collective_tag), bytes);
  if (meanwhile) meanwhile();
  reply->wait();
}

void Collective::allreduce(double bytes, const std::function<void()>& meanwhile) const {
  if (size_ == 1 && meanwhile) meanwhile();
  for (int distance = 1; distance < size_; distance *= 2) {
    const double half = bytes / (2 * distance);
    sendrecv(distance, half, distance == 1 ? meanwhile : nullptr);
    spend(half / machine_.core_bytes_per_second());
  }
  for (int distance = size_ / 2; distance > 0; distance /= 2) {
    sendrecv(distance, bytes / (2 * distance));
  }
}

void Collective::allgather(std::span<const double> bytes) const {
  for (int distance = 1; distance < size_; distance *= 2) {
    const std::span<const double> held = bytes.subspan(place() / distance * distance, distance);
    sendrecv(distance, std::reduce(held.begin(), held.end()));
  }
}

void share_charge(const Machine& machine, const ReductionWork& work, int rank) {
  std::vector<s4u::CommPtr> awaited;
  const auto receive = [&](const Transfer& from, int tag) {
    spend(machine.message_seconds);
    awaited.push_back(start_receive(mailbox_of(from.peer, rank, tag)));
  };
  const auto send = [&](const Transfer& to, int tag) {
    start_send(machine, mailbox_of(rank, to.peer, tag), to.bytes);
  };
  for (const Transfer& from : work.charge_receives) receive(from, first_charge_tag - from.tag);
  for (const Transfer& to : work.charge_sends) send(to, first_charge_tag - to.tag);
  for (const ScanWork& round : work.scan) {
    receive(round.receive, scan_tag);
    for (const Transfer& to : round.sends) send(to, scan_tag);
    for (const s4u::CommPtr& transfer : awaited) transfer->wait();
    awaited.clear();
  }
}

}  // namespace vlasotile::projection
