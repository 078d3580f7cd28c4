# Writes the man page, whose body is the program's own help: cmake -DPROGRAM=... -DOUTPUT=... -P
execute_process(COMMAND ${PROGRAM} --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" help "${help}")
string(REGEX REPLACE "^[^\n]*\n\n" "" help "${help}")
string(REGEX REPLACE "\n\nScenes[^\n]*" "\n.fi\n.SH SCENES\nThe first is the default.\n.PP\n.nf" help "${help}")
string(REPLACE "\n\nOptions:" "\n.fi\n.SH OPTIONS\n.nf" help "${help}")
string(REPLACE "\n\nKeys:" "\n.fi\n.SH KEYS\n.nf" help "${help}")
string(REPLACE "\n\nExit status: " "\n.fi\n.SH EXIT STATUS\n" help "${help}")
file(WRITE ${OUTPUT} ".TH WARPGLASS 1
.SH NAME
warpglass \\- show what a CUDA kernel does, on a GPU or in a simulator
.SH SYNOPSIS
.nf
${help}.SH SEE ALSO
The guides and the built\\-in lessons, in
.I share/doc/warpglass
under the prefix that it was installed to.
")
