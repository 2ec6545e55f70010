# From the output of `gpu-opt --list-passes`, prints each pass alone and with each value of each parameter.
/^[^ ]/ { pass = $1; print pass; next }
sub(/^\[no-\]/, "", $1) { print pass "<" $1 ">"; print pass "<no-" $1 ">"; next }
{ split($1, sides, "="); count = split(sides[2], values, "|"); for (i = 1; i <= count; i++) print pass "<" sides[1] "=" values[i] ">" }
