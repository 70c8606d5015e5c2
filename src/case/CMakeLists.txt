vlasotile_library(case -O0
  SOURCES combinations.cpp definitions.cpp difference.cpp document.cpp formula/evaluator.cpp
    formula/expression.cpp formula/habits.cpp formula/inspection.cpp formula/operations.cpp
    formula/parser.cpp formula/separation.cpp formula/tokens.cpp key_names.cpp keys.cpp load.cpp
    refusal.cpp source_text.cpp value_types.cpp
  PRIVATE fmt::fmt tomlplusplus::tomlplusplus)
# Formulas are evaluated at every grid point.
set_source_files_properties(formula/evaluator.cpp formula/operations.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)

# Debian's target names a compiled toml++ but leaves out the definition that makes use of it.
get_target_property(toml_type tomlplusplus::tomlplusplus TYPE)
if(NOT toml_type STREQUAL "INTERFACE_LIBRARY")
  target_compile_definitions(vlasotile_case PRIVATE TOML_HEADER_ONLY=0)
endif()
