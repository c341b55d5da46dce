// What has to be done with the words of a command line before, or in place of, parsing them.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace npusan {

using Words = std::vector<std::string>;

struct OptionSyntax {
  bool takesValue = false;
  Words choices;
};

// By command, then by each spelling of an option. The choices of a positional argument are under "".
using Grammar = std::map<std::string, std::map<std::string, OptionSyntax>>;

struct CommandLine {
  Words own;      // the command and its options
  Words program;  // of run or debug, with its arguments
};

inline bool runsProgram(const std::string& command) { return command == "run" || command == "debug"; }

// `npusan [options] [--] PROGRAM` is short for run, and a switch may be followed by yes or no.
CommandLine splitCommandLine(Words words, const Grammar& grammar);

// What the last word could be. Nothing leaves it to the shell's file names.
Words completions(Words words, const Grammar& grammar);

}  // namespace npusan
