/* Geometry: cglm's matrices, quaternions, frustums and rays, whose types are aligned arrays. */
#include "harness.h"

#include <cglm/cglm.h>

enum { CELLS = 2000 };

typedef struct {
    versor turn;
    vec3 shift, eye, triangle[3];
} input;

typedef struct {
    mat4 clip, identity;
    vec4 planes[6];
    versor turn;
    float determinant, distance;
    int hit;
} output;

static NAM void use_library(const nam_space *space, const input *cell, output *out) {
    input in = *cell; /* cglm takes nothing as const */
    mat4 model, inverse, view, projection;
    glm_quat_normalize(in.turn);
    glm_quat_mat4(in.turn, model);
    glm_mat4_quat(model, out->turn);
    glm_translate(model, in.shift);
    glm_mat4_inv(model, inverse);
    glm_mat4_mul(model, inverse, out->identity);
    out->determinant = glm_mat4_det(model);

    glm_lookat(in.eye, in.shift, GLM_YUP, view);
    glm_frustum(-1.0f, 1.0f, -0.75f, 0.75f, 0.5f, 50.0f, projection);
    glm_mat4_mulN((mat4 *[]){&projection, &view, &model}, 3, out->clip);
    glm_frustum_planes(out->clip, out->planes);

    vec3 direction;
    glm_vec3_negate_to(in.eye, direction);
    out->hit = glm_ray_triangle(in.eye, direction, in.triangle[0], in.triangle[1], in.triangle[2], &out->distance);
}

static void scatter(rng *random, float *values, int count) {
    for (int i = 0; i < count; i++) values[i] = (float)(rng_unit(random) * 4 - 2);
}

static void make_input(rng *random, size_t cell, input *in) {
    scatter(random, in->turn, 4);
    scatter(random, in->shift, 3);
    scatter(random, in->eye, 3);
    for (int i = 0; i < 3; i++) scatter(random, in->triangle[i], 3);
}

static void check_output(const input *in, const output *out) {
    assert_true(fabsf(out->determinant - 1) < 1e-4f);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) assert_true(fabsf(out->identity[i][j] - (float)(i == j)) < 1e-4f);
}

#include "compare.h"
