# The same project by hand: namcc builds the nams, and the system's compiler does the rest.
NAM = nam
NAMCC = $(shell pkg-config --variable=namcc $(NAM))
CFLAGS = -MMD -Isettings -DSIGN=1 -DOFFSET=0 $(shell pkg-config --cflags $(NAM))
LDLIBS = $(shell pkg-config --libs $(NAM))

main: main.o gain.o
gain.o: CC = $(NAMCC)
-include *.d
