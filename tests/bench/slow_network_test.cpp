// With a latency of 20 ms and 1 MB/s. Only lower bounds are asserted, which no busy machine breaks.
#include <gtest/gtest.h>
#include <mpi.h>

#include <array>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace {

constexpr double latency = 0.02;
/// Doubles in a message, which then takes 10 ms at 1 MB/s.
constexpr int values = 1250;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Each rank sends two messages to the next rank. Both hold the time just before the sends.
class Ring : public testing::Test {
 protected:
  void SetUp() override {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int tag = 0; tag < 2; ++tag) {
      MPI_Recv_init(in[tag].data(), values, MPI_DOUBLE, (rank + 2) % 3, tag, MPI_COMM_WORLD,
                    &receives[tag]);
      MPI_Send_init(out.data(), values, MPI_DOUBLE, (rank + 1) % 3, tag, MPI_COMM_WORLD,
                    &sends[tag]);
    }
    MPI_Startall(2, receives.data());
    out.back() = now();
    MPI_Startall(2, sends.data());
  }

  void TearDown() override {
    MPI_Waitall(2, sends.data(), MPI_STATUSES_IGNORE);
    for (MPI_Request& request : sends) MPI_Request_free(&request);
    for (MPI_Request& request : receives) MPI_Request_free(&request);
  }

  void expect_late_enough(int tag) const {
    ASSERT_GT(in[tag].back(), 0);
    EXPECT_GE(now() - in[tag].back(), latency + 0.01 * (tag + 1));
  }

  double created = now();
  std::array<double, values> out{};
  std::array<std::array<double, values>, 2> in{};
  std::array<MPI_Request, 2> sends{};
  std::array<MPI_Request, 2> receives{};
};

/// With no latency, but 10 ms to start a message and 30 ms to take one in.
using CostlyRing = Ring;

TEST_F(CostlyRing, TheWaitForTheLastMessagePaysForBoth) {
  // A delay that ends late shortens the next, so only their sums are certain.
  EXPECT_GE(now() - created, 4 * 0.01);
  MPI_Wait(&receives[1], MPI_STATUS_IGNORE);
  EXPECT_GE(now() - created, 4 * 0.01 + 2 * 0.03);
  MPI_Wait(receives.data(), MPI_STATUS_IGNORE);
}

TEST_F(Ring, AWaitEndsAfterTheLatencyAndTheBytesOfEveryEarlierMessage) {
  MPI_Wait(receives.data(), MPI_STATUS_IGNORE);
  expect_late_enough(0);
  MPI_Waitall(2, receives.data(), MPI_STATUSES_IGNORE);
  expect_late_enough(1);
}

TEST_F(Ring, ATestFindsEachMessageOnceAndNoEarlier) {
  std::vector<int> found;
  std::array<int, 2> indices{};
  for (int count = 0; count != MPI_UNDEFINED; std::this_thread::yield()) {
    MPI_Testsome(2, receives.data(), &count, indices.data(), MPI_STATUSES_IGNORE);
    for (int n = 0; n < count; ++n) expect_late_enough(found.emplace_back(indices[n]));
  }
  EXPECT_EQ(found.size(), 2);
}

TEST(PlainMessage, EndsAfterTheLatencyAndItsBytes) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::vector<double> in(values);
  const std::vector<double> out(values, now());
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(in.data(), values, MPI_DOUBLE, (rank + 2) % 3, 0, MPI_COMM_WORLD, &requests.front());
  MPI_Isend(out.data(), values, MPI_DOUBLE, (rank + 1) % 3, 0, MPI_COMM_WORLD, &requests.back());
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  ASSERT_GT(in.back(), 0);
  EXPECT_GE(now() - in.back(), latency + 0.01);
}

// The peer calls no MPI until it sees, in shared memory, that every send has been started.
TEST(Sends, NeverWaitForTheReceiver) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win window = MPI_WIN_NULL;
  void* memory = nullptr;
  MPI_Aint bytes = sizeof(std::atomic<bool>);
  int unit = 1;
  MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
  MPI_Win_shared_query(window, 0, &bytes, &unit, &memory);
  auto& started = *static_cast<std::atomic<bool>*>(memory);
  started = false;
  MPI_Barrier(MPI_COMM_WORLD);

  std::vector<MPI_Request> requests(rank < 2 ? 1000 : 0);
  std::vector<int> numbers(requests.size(), rank);
  for (int tag = 0; tag < std::ssize(requests); ++tag) {
    rank == 0 ? MPI_Send_init(&numbers[tag], 1, MPI_INT, 1, tag, MPI_COMM_WORLD, &requests[tag])
              : MPI_Recv_init(&numbers[tag], 1, MPI_INT, 0, tag, MPI_COMM_WORLD, &requests[tag]);
  }
  while (rank == 1 && !started) std::this_thread::yield();
  for (MPI_Request& request : requests) MPI_Start(&request);
  if (rank == 0) started = true;
  for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(numbers, std::vector<int>(requests.size(), 0));
  for (MPI_Request& request : requests) MPI_Request_free(&request);
  MPI_Win_free(&window);
}

TEST(Collective, TakesTwoRoundsOnThreeRanksAfterTheLastOneJoins) {
  std::vector<double> times(values, now());
  MPI_Allreduce(MPI_IN_PLACE, times.data(), values, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  EXPECT_GE(now() - times[0], 2 * (latency + 0.01));

  times[0] = now();
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, times.data(), values, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_GE(now() - times[0], 2 * (latency + 0.01));
}

}  // namespace
