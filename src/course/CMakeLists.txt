add_part(course USES ui recorded)

# The autograder's zip has these scripts, which the assembler reads.
set(gradescope ${PROJECT_SOURCE_DIR}/assets/packaging/gradescope)
set_source_files_properties(
  grading/autograder.c PROPERTIES
  OBJECT_DEPENDS "${gradescope}/setup.sh;${gradescope}/run_autograder;${PROJECT_SOURCE_DIR}/scripts/setup-nvcc"
  COMPILE_DEFINITIONS PROJECT_FOLDER="${PROJECT_SOURCE_DIR}")
