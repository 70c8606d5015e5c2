#pragma once

namespace vlasotile {

/// Keeps SIGUSR1 and SIGTERM pending until `catch_stop_signals`, so that a signal during MPI's
/// start-up neither kills the run nor is lost.
void hold_stop_signals();

/// From now on SIGUSR1, SIGTERM and SIGINT only ask for a stop. A second SIGINT ends the process.
void catch_stop_signals();

[[nodiscard]] bool stop_was_signalled();

}  // namespace vlasotile
