// Breaks a real GPU's context under a viewer, which must carry on in the simulator.
// Run it by hand, on a GPU of your own: on an H200 in a container, OpenGL programs that started
// after it hung in the driver.
#include "support/support.h"

#include "frontends/gl/image.h"
#include "frontends/window/glut.h"

#include <stdlib.h>
#include <string.h>

// In the index scene's first picture, this pixel is on a full warp, which is drawn in blue.
enum { FULL_WARP_X = 400, FULL_WARP_Y = 700 }; // from the bottom left corner
enum { RED, GREEN, BLUE };
enum { CLEARLY_MORE = 20 }; // of one channel than of another

static void draw_scene(Canvas *canvas, const Scene *scene) {
    Error error;
    canvas->state.scene = scene_index(&app_scenes, scene);
    assert_fine(viewer_draw(canvas->viewer, &canvas->state, &error), error);
}

// Makes a kernel write through a null pointer. After that, every call on the GPU fails.
static void break_gpu(Device *gpu) {
    Launch stray = {
        .kernel = {.name = "index_map"},
        .grid = {1, 1, 1},
        .block = {1, 1, 1},
        .args = {arg_pointer(0), arg_int(1), arg_int(1), arg_int(1)},
    };
    Error error;
    assert_false(device_launch(gpu, &stray, NULL, &error));
    assert_int_equal(error.code, ERROR_GPU);
}

static void assert_cells_are_painted(const State *state) {
    Image image = image_read(state->width, state->height);
    size_t index = FULL_WARP_Y * (size_t)image.width + FULL_WARP_X;
    const uint8_t *pixel = image.rgb + IMAGE_PIXEL_BYTES * index;
    assert_true(pixel[BLUE] > pixel[RED] + CLEARLY_MORE);
    free(image.rgb);
}

TEST(the_viewer_outlives_an_illegal_address) {
    State state = state_default(&app_scenes);
    Canvas canvas;
    Error error;
    assert_fine(glut_open(&canvas, &state, true, (DeviceOptions){0}, &error), error);
    draw_scene(&canvas, &color_scene);
    assert_int_equal(canvas.viewer->route, ROUTE_PBO);

    break_gpu(canvas.viewer->devices.gpu);

    draw_scene(&canvas, &index_scene);
    assert_int_equal(canvas.viewer->route, ROUTE_SIM);
    assert_non_null(strstr(canvas.state.notice.s, "CUDA_ERROR_ILLEGAL_ADDRESS"));
    assert_cells_are_painted(&canvas.state);
    glut_close(&canvas);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_viewer_outlives_an_illegal_address)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
