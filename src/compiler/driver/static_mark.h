/* What a program that took the runtime for static programs has in its .comment section; see src/static/no_loader.c. */
#pragma once

#define STATIC_RUNTIME_MARK "Nam: the runtime for static programs"
