#!/bin/bash
# shellcheck disable=SC2016,SC2034 # `each` expands the quoted text, and the variables in it
# Writes a nam `k` of a given shape and size, which works on one unsigned number a cell.
# Usage: shapes.sh SHAPE SIZE
set -eu
n=$2
HEAD='NAM void k(const nam_space *s, unsigned *o) { unsigned v = *o;'
TAIL='*o = v; }'

# Runs a command for each i below n, with r a scrambled i.
each() { for ((i = 0; i < n; i++)); do r=$(((i + 1) * (i + 3) * 40503 % 4294967291 | 1)); eval "echo \"$1\""; done; }
body() { echo "$HEAD"; each "$1"; echo "${2:-} $TAIL"; }

sparse_switch() { echo "$HEAD switch (v) {"; each 'case $((i * 7 + i * i % 5)): v = ${r}u; break;'; echo "} $TAIL"; }
storing_switch() { echo "$HEAD switch (v) {"; each 'case $((i * 7 + i * i % 5)): *o = ${r}u; break;'; echo '} }'; }
returning_switch() {
    local types=(char short int)
    echo "$HEAD switch (v % $n) {"; each 'case $i: __builtin_memcpy(o, &(unsigned){v * ${r}u}, sizeof(${types[i % 3]})); return;'
    echo '} }'
}
interpreter() {
    echo "$HEAD unsigned w = 1; for (int t = 0; t < 50; t++) switch ((v >> 8) % $n) {"
    each 'case $i: v = v * ${r}u + (w >> $((i % 13))); w ^= v + $i; break;'
    echo "} $TAIL"
}
state_machine() {
    echo "$HEAD int fuel = 200;"
    each 'L$i: v = v * ${r}u + 1; if (--fuel < 0) goto end; if (v >> $((20 + i % 11)) & 1) goto L$(((i * i * 31 + 17) % n));'
    echo "end: $TAIL"
}
else_ifs() { body 'if (v * ${r}u < 9000000) v = v / $((i + 3)) + $i; else' 'v++;'; }
ifs() { body 'if (v & $((1 << i % 29))) *o += v = v * ${r}u + 1;' 'v += *o;'; }
early_returns() { body 'v = v * ${r}u + 1; if (v < 900000) { *o = v + $i; return; }'; }
loops() { body 'for (unsigned t = v % 5; t; t--) v = v * ${r}u + t;'; }
short_loops() { body 'for (unsigned t = 0; t < 16; t++) v = (v ^ v >> 7) * ${r}u + t;'; }
nested_ifs() { echo "$HEAD"; each 'v = v * ${r}u + 1; if (v > 9000000) {'; each '} v ^= v >> $((i % 9 + 3));'; echo "$TAIL"; }
nested_loops() { echo "$HEAD"; each 'do { v = v * ${r}u + 1;'; each 'v ^= v >> 9; } while (v < 9000000);'; echo "$TAIL"; }
loop_tower() { body 'for (unsigned t$i = 0; t$i < (v & 1) + ($i < 3); t$i++, v ^= v >> 7)' 'v = v * 77 + 1;'; }
straight_line() { body 'v = (v ^ v >> $((i % 13 + 3))) * ${r}u;'; }
array_updates() { echo "$HEAD unsigned a[64] = {0};"; each 'a[v >> 26] += v; v = v * ${r}u + a[$((i % 64))];'; echo "$TAIL"; }
locals() { echo "$HEAD"; each 'unsigned a$i = v = v * ${r}u + 1;'; each 'v = (v >> 3) + a$((i * 7 % n));'; echo "$TAIL"; }
functions() { each 'static unsigned f$i(unsigned v) { return v & 64 ? v * ${r}u : v / $((i + 3)); }'; body 'v += f$i(v);'; }
call_chain() {
    echo 'static unsigned f0(unsigned v) { return v; }'
    each 'static unsigned f$((i + 1))(unsigned v) { return f$i(v * ${r}u) ^ v >> 5; }'
    echo "$HEAD v = f$n(v); $TAIL"
}
call_tree() {
    echo 'static unsigned f0(unsigned v) { return v * 5 + 1; }'
    each 'static unsigned f$((i + 1))(unsigned v) { return v % 16 ? f$i(v * ${r}u >> 1) : f$i(v + 1) ^ f$i(v / 3); }'
    echo "$HEAD v = f$n(v); $TAIL"
}
barrier_tree() {
    echo 'static unsigned f0(const nam_space *s, unsigned v) { nam_sync(s); return v * 5 + 1; }'
    each 'static unsigned f$((i + 1))(const nam_space *s, unsigned v) { return f$i(s, f$i(s, v) ^ ${r}u); }'
    echo "$HEAD v = f$n(s, v); $TAIL"
}
nams() { each 'NAM void k$i(const nam_space *s, unsigned *o) { *o = *o * ${r}u + 1; }'; echo "$HEAD v++; $TAIL"; }
parameters() {
    echo '__attribute__((noinline)) static unsigned f(unsigned v'; each ', unsigned a$i'; echo ') {'
    each 'v = v * 3 + a$i;'
    echo "return v; } $HEAD v = f(v"; each ', v ^ ${r}u'; echo "); $TAIL"
}
big_struct() {
    echo 'typedef struct {'; each 'unsigned a$i;'; echo '} big;'
    echo 'static big mix(big b, unsigned v) {'; each 'b.a$i += v = v * ${r}u + b.a$((i * 7 % n));'; echo 'return b; }'
    echo "$HEAD big b = {v}; for (int t = v % 3; t < 3; t++) b = mix(b, v); v = b.a$((n - 1)); $TAIL"
}
matrices() {
    echo "typedef struct { unsigned at[$n][$n]; } matrix;"
    local all="for (int i = 0; i < $n; i++) for (int j = 0; j < $n; j++)"
    echo "static matrix times(matrix a, matrix b) { matrix c = {0};"
    echo "$all for (int t = 0; t < $n; t++) c.at[i][j] += a.at[i][t] * b.at[t][j]; return c; }"
    echo "$HEAD matrix a, b; $all a.at[i][j] = v = v * 77 + 1; b = a;"
    for _ in 1 2 3 4 5; do echo 'a = times(a, b); b = times(b, a); b.at[1][0] |= 1;'; done
    echo "$all v = v * 3 + b.at[i][j]; $TAIL"
}

echo '#include <nam.h>'
"$1"
