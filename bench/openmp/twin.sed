# Makes a program's twin for the host: see program.h.
/^#pragma omp/ {
    :join
    /\\$/ {
        N
        b join
    }
    /^#pragma omp atomic/! d
}
s|^ *// host: \(.*\)|#pragma omp \1|
