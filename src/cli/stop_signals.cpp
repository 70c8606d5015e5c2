#include "cli/stop_signals.hpp"

#include <atomic>
#include <csignal>
#include <initializer_list>

namespace vlasotile {
namespace {

std::atomic<bool> signalled = false;
static_assert(std::atomic<bool>::is_always_lock_free);

void mask_batch_signals(int how) {
  sigset_t signals{};
  sigemptyset(&signals);
  for (const int number : {SIGUSR1, SIGTERM}) sigaddset(&signals, number);
  pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

void hold_stop_signals() { mask_batch_signals(SIG_BLOCK); }

void catch_stop_signals() {
  for (const int number : {SIGUSR1, SIGTERM, SIGINT}) {
    struct sigaction action{};
    // A shell starts a background job with SIGINT ignored on purpose, so leave it ignored.
    sigaction(number, nullptr, &action);
    if (number == SIGINT && action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int) { signalled = true; };
    action.sa_flags = static_cast<int>(SA_RESTART | (number == SIGINT ? SA_RESETHAND : 0));
    sigaction(number, &action, nullptr);
  }
  mask_batch_signals(SIG_UNBLOCK);
}

bool stop_was_signalled() { return signalled; }

}  // namespace vlasotile
