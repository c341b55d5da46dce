// Clang instantiates functions at the end of the source, so each rebuild would do that for the templates that
// precompiled headers use. What comes later in the source can change an instance only through the user's own
// templates and types. All others can be precompiled.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>

namespace npusan::driver {

// It must come before the writer of the header.
std::unique_ptr<clang::ASTConsumer> precompileSystemInstances(clang::CompilerInstance& instance);

}  // namespace npusan::driver
