if(NOT WARPGLASS_SANITIZE)
  add_scripts(slow programs)
endif()
