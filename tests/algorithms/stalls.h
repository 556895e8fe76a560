/* A copy of the single-pass scan in which most tiles never publish, as if they had stalled. */
#define PUBLISHES(chunk) ((chunk) % 7 == 2 || (chunk) % 7 == 3)
#define PATIENCE 2
#define nam_scan_once_64_ scan_with_stalls
