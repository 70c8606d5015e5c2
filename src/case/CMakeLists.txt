vlasotile_library(case
  SOURCES constants.cpp difference.cpp document.cpp key_names.cpp keys.cpp load.cpp refusal.cpp
    source_text.cpp value_types.cpp
    formula/evaluator.cpp formula/operations.cpp formula/parser.cpp formula/tokens.cpp
  PRIVATE fmt::fmt tomlplusplus::tomlplusplus)

# Debian's target names a compiled toml++ but leaves out the definition that makes use of it.
get_target_property(toml_type tomlplusplus::tomlplusplus TYPE)
if(NOT toml_type STREQUAL "INTERFACE_LIBRARY")
  target_compile_definitions(vlasotile_case PRIVATE TOML_HEADER_ONLY=0)
endif()
