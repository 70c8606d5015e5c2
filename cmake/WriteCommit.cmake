# cmake -DSOURCE=<the project's folder> -DOUTPUT=<file> -P WriteCommit.cmake writes the definition of
# commit(). It runs at every build, and leaves the file alone if it is right.

# `git archive` fills this in; see .gitattributes.
set(commit "$Format:%H$")

# A copy of the sources within another project's repository has no .git of its own.
if(EXISTS "${SOURCE}/.git")
  execute_process(COMMAND git -C "${SOURCE}" rev-parse --verify HEAD
    OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks -C "${SOURCE}" status --porcelain --
      CMakeLists.txt cmake include kernels src variants
    OUTPUT_VARIABLE edits ERROR_QUIET)
endif()
if(NOT commit MATCHES "^[0-9a-f]+$")
  set(commit unknown)
elseif(edits)
  string(APPEND commit -dirty)
endif()

file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [[
#include <string_view>

namespace vlasotile {
std::string_view commit() { return "@commit@"; }
}
]])
