# This says how the C is compiled, for this machine and for browsers alike.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    $<$<BOOL:${WARPGLASS_WERROR}>:-Werror>)

# The simulator reads a register as any type, and rounds each operation as the PTX says.
set(sim_options -fno-strict-aliasing)
set(sim_ops_options ${sim_options} -ffp-contract=off -fno-math-errno -fno-trapping-math)
