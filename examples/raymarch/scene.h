/* A scene of distance fields on a chequered floor, with soft shadows, ambient occlusion and reflections.
 *
 * It is plain C, and uses only operations that IEEE 754 defines exactly, so every device draws the same bits. */
#ifndef RAYMARCH_SCENE_H
#define RAYMARCH_SCENE_H

#include <math.h>
#include <stdbool.h>

#ifndef SCENE_FUNCTION
#define SCENE_FUNCTION static inline
#endif

typedef struct {
    float x, y, z;
} vec3;

SCENE_FUNCTION vec3 vec(float x, float y, float z) {
    vec3 v = {x, y, z};
    return v;
}

SCENE_FUNCTION vec3 plus(vec3 a, vec3 b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
SCENE_FUNCTION vec3 minus(vec3 a, vec3 b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
SCENE_FUNCTION vec3 times(vec3 a, float k) { return vec(a.x * k, a.y * k, a.z * k); }
SCENE_FUNCTION vec3 tinted(vec3 a, vec3 b) { return vec(a.x * b.x, a.y * b.y, a.z * b.z); }
SCENE_FUNCTION vec3 along(vec3 from, vec3 direction, float t) { return plus(from, times(direction, t)); }
SCENE_FUNCTION vec3 mix(vec3 a, vec3 b, float t) { return along(a, minus(b, a), t); }
SCENE_FUNCTION float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
SCENE_FUNCTION float length(vec3 a) { return sqrtf(dot(a, a)); }
SCENE_FUNCTION vec3 unit(vec3 a) { return times(a, 1.0f / length(a)); }
SCENE_FUNCTION float clamped(float x) { return fminf(fmaxf(x, 0.0f), 1.0f); }

/* x to the power 2^n. */
SCENE_FUNCTION float sharpened(float x, int n) {
    for (int i = 0; i < n; i++) x *= x;
    return x;
}

/* The shapes, each as the distance from a point to its surface. */

SCENE_FUNCTION float ball(vec3 p, vec3 centre, float radius) { return length(minus(p, centre)) - radius; }
SCENE_FUNCTION float mirror_ball(vec3 p) { return ball(p, vec(0.0f, 1.0f, 0.6f), 1.0f); }

SCENE_FUNCTION float ring(vec3 p) {
    vec3 q = minus(p, vec(-2.3f, 0.95f, 0.2f));
    float depth = dot(q, vec(0.6f, 0.0f, -0.8f)), across = dot(q, vec(0.8f, 0.0f, 0.6f));
    float radial = sqrtf(across * across + q.y * q.y) - 0.7f;
    return sqrtf(radial * radial + depth * depth) - 0.25f;
}

/* A rounded cube with a ball carved out of it. */
SCENE_FUNCTION float cage(vec3 p) {
    vec3 q = minus(p, vec(2.25f, 0.7f, 0.0f));
    vec3 d = vec(fabsf(0.96f * q.x + 0.28f * q.z) - 0.6f, fabsf(q.y) - 0.6f, fabsf(0.96f * q.z - 0.28f * q.x) - 0.6f);
    float cube = length(vec(fmaxf(d.x, 0.0f), fmaxf(d.y, 0.0f), fmaxf(d.z, 0.0f))) - 0.1f;
    return fmaxf(cube, 0.86f - length(q));
}

SCENE_FUNCTION float melted(float a, float b) {
    float overlap = fmaxf(0.25f - fabsf(a - b), 0.0f);
    return fminf(a, b) - overlap * overlap;
}

SCENE_FUNCTION float drops(vec3 p) {
    return melted(ball(p, vec(0.75f, 0.36f, -1.6f), 0.36f), ball(p, vec(0.2f, 0.22f, -1.8f), 0.22f));
}

SCENE_FUNCTION float nearest_shape(vec3 p) { return fminf(fminf(mirror_ball(p), ring(p)), fminf(cage(p), drops(p))); }

/* Light. */

#define SCENE_SUN vec(-0.6f, 0.64f, -0.48f)
#define SCENE_HAZE vec(1.0f, 0.84f, 0.68f)
#define SCENE_REACH 14.0f /* no shape is further from where a ray starts */

typedef struct {
    vec3 normal, color;
    float gloss; /* the share of light that it mirrors, seen head on */
} surface;

SCENE_FUNCTION vec3 sky(vec3 direction) {
    vec3 color = mix(vec(0.1f, 0.27f, 0.75f), SCENE_HAZE, sharpened(1.0f - clamped(direction.y), 3));
    return along(color, vec(9.0f, 7.5f, 5.0f), sharpened(clamped(dot(direction, SCENE_SUN)), 8));
}

/* How far the ray goes before it meets a shape, or `limit`. */
SCENE_FUNCTION float march(vec3 from, vec3 direction, float limit) {
    float t = 0.0f;
    for (int step = 0; step < 128 && t < limit; step++) {
        float gap = nearest_shape(along(from, direction, t));
        if (gap < 0.001f) return t;
        t += gap;
    }
    return limit;
}

/* A ray to the sun that passes close to a shape is in its half shadow. */
SCENE_FUNCTION float sunlight(vec3 p) {
    float light = 1.0f, t = 0.02f;
    for (int step = 0; step < 64 && t < 4.0f && light > 0.001f; step++) {
        float gap = nearest_shape(along(p, SCENE_SUN, t));
        light = fminf(light, 9.0f * gap / t);
        t += fmaxf(0.6f * gap, 0.01f);
    }
    light = clamped(light);
    return light * light * (3.0f - 2.0f * light);
}

/* How much of the sky a point sees. */
SCENE_FUNCTION float openness(vec3 p, vec3 normal) {
    float hidden = 0.0f, weight = 1.0f;
    for (int step = 1; step <= 5; step++) {
        float height = 0.11f * (float)step;
        vec3 probe = along(p, normal, height);
        hidden += weight * fmaxf(height - fminf(nearest_shape(probe), probe.y), 0.0f);
        weight *= 0.7f;
    }
    return clamped(1.0f - 1.3f * hidden);
}

/* The distance field's slope, from the four corners of a tetrahedron. */
SCENE_FUNCTION vec3 shape_normal(vec3 p) {
    vec3 slope = vec(0.0f, 0.0f, 0.0f);
    for (int i = 0; i < 4; i++) {
        float x = i & 1 ? 1.0f : -1.0f, y = i & 2 ? 1.0f : -1.0f;
        vec3 corner = vec(x, y, x * y);
        slope = along(slope, corner, nearest_shape(along(p, corner, 0.001f)));
    }
    return unit(slope);
}

SCENE_FUNCTION surface shape_surface(vec3 p) {
    surface s = {shape_normal(p), vec(0.95f, 0.55f, 0.04f), 0.06f};
    if (ring(p) < 0.01f) s.color = vec(0.8f, 0.06f, 0.04f);
    if (cage(p) < 0.01f) s.color = vec(0.02f, 0.4f, 0.42f);
    if (mirror_ball(p) < 0.01f) {
        s.color = vec(0.1f, 0.1f, 0.12f);
        s.gloss = 0.75f;
    }
    return s;
}

/* The squares fade into each other with distance, before they become smaller than a pixel. */
SCENE_FUNCTION surface floor_surface(vec3 p) {
    bool dark = ((int)floorf(p.x) + (int)floorf(p.z)) & 1;
    float contrast = 1.0f / (1.0f + 0.01f * dot(p, p)), shade = 0.33f + (dark ? -0.24f : 0.24f) * contrast;
    surface s = {vec(0.0f, 1.0f, 0.0f), vec(shade, shade, shade), 0.05f};
    return s;
}

SCENE_FUNCTION vec3 lit(vec3 p, surface s) {
    float facing = dot(s.normal, SCENE_SUN), direct = facing > 0.0f ? facing * sunlight(p) : 0.0f;
    vec3 ambient = mix(vec(0.3f, 0.25f, 0.2f), vec(0.22f, 0.3f, 0.48f), 0.5f + 0.5f * s.normal.y);
    return tinted(s.color, along(times(ambient, openness(p, s.normal)), vec(1.7f, 1.4f, 1.05f), direct));
}

SCENE_FUNCTION vec3 trace(vec3 from, vec3 direction) {
    vec3 color = vec(0.0f, 0.0f, 0.0f);
    float share = 1.0f;
    for (int bounce = 0; bounce < 3 && share > 0.02f; bounce++) {
        bool downward = direction.y < -0.001f;
        float to_floor = downward ? -from.y / direction.y : SCENE_REACH, limit = fminf(to_floor, SCENE_REACH);
        float t = march(from, direction, limit);
        bool on_shape = t < limit;
        if (!on_shape && !downward) break;
        if (!on_shape) t = to_floor;

        vec3 p = along(from, direction, t);
        surface s = on_shape ? shape_surface(p) : floor_surface(p);
        float cosine = -dot(direction, s.normal), clarity = 1.0f / (1.0f + sharpened(0.03f * t, 2));
        float mirrored = s.gloss + 0.35f * (1.0f - s.gloss) * sharpened(1.0f - clamped(cosine), 2);
        from = along(p, s.normal, 0.004f);
        color = along(color, mix(SCENE_HAZE, times(lit(from, s), 1.0f - mirrored), clarity), share);
        share *= mirrored * clarity;
        direction = along(direction, s.normal, 2.0f * cosine);
    }
    return along(color, sky(direction), share);
}

/* Rolls off the highlights, and applies a gamma of 2. */
SCENE_FUNCTION float exposed(float light) { return sqrtf(light * (1.0f + 0.4f * light) / (0.75f + light)); }

/* The colour of a ray from the camera. */
SCENE_FUNCTION vec3 seen(vec3 eye, vec3 direction) {
    vec3 light = trace(eye, direction);
    return vec(exposed(light.x), exposed(light.y), exposed(light.z));
}

#define SCENE_EYE vec(0.0f, 2.2f, -6.4f)

/* The ray through a point of the screen, where y runs from -1 at the bottom to 1 at the top. */
SCENE_FUNCTION vec3 camera_ray(float x, float y) {
    vec3 forward = vec(0.0f, -0.22f, 0.9755f), up = vec(0.0f, 0.9755f, 0.22f);
    return unit(along(along(vec(x, 0.0f, 0.0f), up, y), forward, 2.9f));
}

SCENE_FUNCTION vec3 scene_color(float x, float y) { return seen(SCENE_EYE, camera_ray(x, y)); }

#endif
