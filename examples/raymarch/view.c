/* The nam that orbit.c loads while it runs. Edit this file or scene.h, and the window follows. */
#include "scene.h"

#include <nam.h>

/* About the upright axis. */
static vec3 turned(vec3 v, float sine, float cosine) {
    return vec(cosine * v.x - sine * v.z, v.y, sine * v.x + cosine * v.z);
}

NAM void render(const nam_space *space, uint32_t *pixel, float sine, float cosine) {
    nam_float2 at = nam_ndc(space);
    vec3 ray = camera_ray(at.x * nam_aspect_ratio(space), at.y);
    vec3 color = seen(turned(SCENE_EYE, sine, cosine), turned(ray, sine, cosine));
    *pixel = nam_rgb_color(color.x, color.y, color.z);
}
