// How a process reaches the `npusan run` that it is under.
//
// The environment names a socket in a private folder. A process that has lost its environment, runs as
// another user, or finds the folder gone turns to the door of its nearest ancestor that has one: an abstract
// socket, which needs no file. The door answers with the run's settings, each NAME=VALUE and a zero, and then
// takes chunks too. If that fails as well, as in another network namespace, the process raises an alarm by a
// signal.
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include <csignal>
#include <string>
#include <vector>

namespace npusan {

// Of the analyzer, in /proc.
constexpr const char* kAnalyzerName = "npusan";
// It is ignored by default, so it cannot harm a process that has inherited the analyzer's id.
constexpr int kAlarmSignal = SIGURG;
constexpr int kAlarmValue = 0x4E505553;

sockaddr_un socketAddress(std::string_view path);
sockaddr_un doorOf(pid_t analyzer);

// Nearest first.
std::vector<pid_t> ancestorsOf(pid_t process);

// Puts back the settings that the environment has lost.
bool findChecker();

// A socket for chunks, or -1.
int connectToChecker();

}  // namespace npusan
