/* A card needs three things, which are checked in order: a kernel driver, a device file that the user may open, and a
 * Vulkan driver. */
#include "cards.h"

#include "runtime/support/base.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DISPLAY_CLASS = 0x03 };

typedef struct {
    unsigned long id;
    const char *name, *vulkan_driver;
} Vendor;

#define MESA "Mesa's Vulkan drivers (mesa-vulkan-drivers on Debian and Ubuntu)"

static const Vendor vendors[] = {
    {0x10DE, "NVIDIA",
     "NVIDIA's Vulkan driver (nvidia-vulkan-icd on Debian, libnvidia-gl-* on Ubuntu); a container also needs "
     "`graphics` in NVIDIA_DRIVER_CAPABILITIES, and libegl1"},
    {0x1002, "AMD", MESA},
    {0x8086, "Intel", MESA},
};

static unsigned long read_number(const char *card, const char *name) {
    char path[PATH_MAX], text[32] = "";
    snprintf(path, sizeof path, "%s/%s", card, name);
    FILE *file = fopen(path, "r");
    if (!file) return 0;
    bool found = fgets(text, sizeof text, file);
    fclose(file);
    return found ? strtoul(text, NULL, 16) : 0;
}

/* NULL for any other device, and for the display chips of servers and virtual machines, which cannot compute. */
static const Vendor *vendor_of(const char *card) {
    if (read_number(card, "class") >> 16 != DISPLAY_CLASS) return NULL;
    unsigned long id = read_number(card, "vendor");
    for (const Vendor *vendor = vendors; vendor < vendors + COUNT_OF(vendors); vendor++)
        if (vendor->id == id) return vendor;
    return NULL;
}

/* The name under /dev by which programs reach the card, or "" if that is not known. */
static void find_device_file(const char *card, const char *kernel_driver, char *name, size_t size) {
    char pattern[PATH_MAX];
    glob_t nodes;
    snprintf(pattern, sizeof pattern, "%s/drm/renderD*", card);
    bool has_node = glob(pattern, 0, NULL, &nodes) == 0;
    if (!strcmp(kernel_driver, "nvidia"))
        snprintf(name, size, "nvidiactl");
    else
        snprintf(name, size, "%s%s", has_node ? "dri" : "", has_node ? strrchr(nodes.gl_pathv[0], '/') : "");
    globfree(&nodes);
}

static void explain(const char *root, const char *card, const Vendor *vendor, FILE *out) {
    char path[PATH_MAX], link[PATH_MAX] = "", name[64];
    fprintf(out, "  The %s card at %s ", vendor->name, basename(card));
    snprintf(path, sizeof path, "%s/driver", card);
    if (readlink(path, link, sizeof link - 1) < 0) {
        fputs("has no kernel driver: install it with its firmware, and restart.\n", out);
        return;
    }
    find_device_file(card, basename(link), name, sizeof name);
    snprintf(path, sizeof path, "%s/dev/%s", root, name);
    if (name[0] && access(path, F_OK) != 0)
        fprintf(out, "has no /dev/%s: in a container, pass that device in.\n", name);
    else if (name[0] && access(path, R_OK | W_OK) != 0)
        fprintf(out, "is /dev/%s, which you may not open: join its group, usually `render`.\n", name);
    else
        fprintf(out, "needs a recent version of %s.\n", vendor->vulkan_driver);
}

void cards_explain(const char *root, FILE *out) {
    char pattern[PATH_MAX];
    glob_t devices;
    size_t cards = 0;
    snprintf(pattern, sizeof pattern, "%s/sys/bus/pci/devices/*", root);
    size_t count = glob(pattern, 0, NULL, &devices) == 0 ? devices.gl_pathc : 0;
    for (size_t i = 0; i < count; i++) {
        const Vendor *vendor = vendor_of(devices.gl_pathv[i]);
        if (vendor) explain(root, devices.gl_pathv[i], vendor, out);
        cards += vendor != NULL;
    }
    globfree(&devices);
    if (!cards) fputs("  The PCI bus shows no graphics card from AMD, Intel or NVIDIA.\n", out);
}
