# shellcheck shell=bash
# Running a built Csmith program, and summing the verdicts up. A verdict is one of:
#
#   agree            the checksums are the same
#   skip             the program does not end soon enough on the host
#   wrong            the checksums differ, or the program prints another
#   capped           they differ, on a driver that cuts long loops short: try another
#   E9999, refused   namcc failed, with that error or otherwise
#   error            the program failed or crashed, or the validation layer spoke
#   compile-timeout, run-timeout

# run_program PROGRAM LOG: prints the verdict.
run_program() {
    local status=0 verdict
    timeout "${RUN_SECONDS:-120}" "$1" >>"$2" 2>&1 || status=$?
    verdict=$(grep -oE '^(agree|wrong|capped) ' "$2" | tr -d ' ')
    if [ $status -eq 124 ]; then
        echo run-timeout
    elif [ $status -gt 1 ] || [ -z "$verdict" ] || grep -q 'VUID-' "$2"; then
        echo error
    elif [ "$verdict" = agree ] && ! grep -qx "checksum = $(sed -n 's/^agree \(.*\),.*/\1/p' "$2")" "$2"; then
        echo wrong
    else
        echo "$verdict"
    fi
}

# Takes lines of "SEED VERDICT". Fails unless some agree, and all the others are skipped.
summarise() {
    sort -n | awk '
        { count[$2]++; seeds[$2] = seeds[$2] (count[$2] > 1 ? "," : "") $1 }
        END {
            kinds = split("agree skip wrong capped E9999 refused error compile-timeout run-timeout", kind)
            for (i = 1; i <= kinds; i++)
                printf "%-15s %5d  %s\n", kind[i], count[kind[i]], (i > 2 ? seeds[kind[i]] : "")
            exit !(count["agree"] > 0 && count["agree"] + count["skip"] == NR)
        }'
}
