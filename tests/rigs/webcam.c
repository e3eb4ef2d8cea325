/* A webcam for LD_PRELOAD, which OpenCV's real V4L2 backend takes for hardware.
 *
 * /dev/video0 plays $FAKE_WEBCAM/film (width, height, count, then YUYV frames) in a loop at 30 fps.
 * /dev/video1 is its metadata node and /dev/video2 an infrared sensor. An empty file in that folder
 * brings on a fault: unplugged, stalled, frozen, busy, forbidden, or ribbon for a Raspberry Pi's
 * own camera. No real camera is reachable.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define BUFFERS 4

static int device = -1, node, exposure = 100;
static unsigned width, height, shown;
static void *buffers[BUFFERS];

static int fail(int error) { errno = error; return -1; }

static const char *in_folder(const char *name) {
    static __thread char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("FAKE_WEBCAM"), name);
    return path;
}

static int fault(const char *name) { return access(in_folder(name), F_OK) == 0; }

/* The descriptor is a timer, so select() wakes once a frame, as it does on a camera. */
static void tick_every(long nanoseconds) {
    timerfd_settime(device, 0, &(struct itimerspec){{0, nanoseconds}, {0, nanoseconds}}, NULL);
}

/* Without a buffer, takes the film's size. A film of another size fails, like a swapped camera. */
static int read_film(void *buffer) {
    unsigned header[3];
    int film = openat(AT_FDCWD, in_folder("film"), O_RDONLY), good = read(film, header, 12) == 12;
    if (!buffer) width = header[0], height = header[1];
    off_t size = width * height * 2;
    if (buffer && (good = good && header[0] == width))
        good = pread(film, buffer, size, 12 + shown % header[2] * size) == size;
    REAL(close)(film);
    return good;
}

int open(const char *path, int flags, ...) {
    va_list more;
    va_start(more, flags);
    int mode = va_arg(more, int);
    va_end(more);
    if (strncmp(path, "/dev/video", 10)) return openat(AT_FDCWD, path, flags, mode);
    node = atoi(path + 10);
    if (node > 2 || fault("unplugged")) return fail(ENOENT);
    if (fault("forbidden")) return fail(EACCES);
    read_film(NULL);
    return device = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK);
}

int close(int descriptor) {
    if (descriptor == device) device = -1;
    return REAL(close)(descriptor);
}

void *mmap(void *at, size_t size, int protection, int flags, int descriptor, off_t offset) {
    if (descriptor < 0 || descriptor != device) return REAL(mmap)(at, size, protection, flags, descriptor, offset);
    return buffers[offset / 4096] = REAL(mmap)(at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

int open64(const char *, int, ...) __attribute__((alias("open")));
void *mmap64(void *, size_t, int, int, int, off_t) __attribute__((alias("mmap")));

static int next_frame(struct v4l2_buffer *buffer) {
    unsigned long long ticks;
    if (fault("stalled")) tick_every(0);
    if (read(device, &ticks, 8) != 8) return fail(EAGAIN);
    if (!fault("frozen")) shown++;
    buffer->index = shown % BUFFERS;
    buffer->bytesused = buffer->length = width * height * 2;
    buffer->timestamp = (struct timeval){shown / 30, shown % 30 * 33333};
    return read_film(buffers[buffer->index]) ? 0 : fail(ENODEV);
}

static int answer(unsigned request, void *data) {
    unsigned format = node == 2 ? V4L2_PIX_FMT_GREY : V4L2_PIX_FMT_YUYV;
    struct v4l2_capability *card = data;
    struct v4l2_fmtdesc *listed = data;
    struct v4l2_frmsizeenum *size = data;
    struct v4l2_buffer *buffer = data;
    struct v4l2_control *control = data;
    if (fault("unplugged")) return fail(ENODEV);
    switch (request) {
    case VIDIOC_QUERYCAP:
        strcpy((char *)card->driver, fault("ribbon") ? "unicam" : "uvcvideo");
        strcpy((char *)card->card, "Bench Camera");
        card->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_META_CAPTURE | V4L2_CAP_STREAMING;
        card->device_caps = V4L2_CAP_STREAMING | (node == 1 ? V4L2_CAP_META_CAPTURE : V4L2_CAP_VIDEO_CAPTURE);
        return 0;
    case VIDIOC_ENUM_FMT:
        listed->pixelformat = format;
        return listed->index ? fail(EINVAL) : 0;
    case VIDIOC_ENUM_FRAMESIZES:
        size->type = V4L2_FRMSIZE_TYPE_DISCRETE;
        size->discrete = (struct v4l2_frmsize_discrete){width, height};
        return size->index ? fail(EINVAL) : 0;
    case VIDIOC_S_FMT: /* Like a real driver, it succeeds with whatever it has. */
        if (fault("busy")) return fail(EBUSY);
    case VIDIOC_G_FMT:
        ((struct v4l2_format *)data)->fmt.pix =
            (struct v4l2_pix_format){width, height, format, V4L2_FIELD_NONE, width * 2, width * height * 2};
        return 0;
    case VIDIOC_S_PARM:
    case VIDIOC_G_PARM:
        ((struct v4l2_streamparm *)data)->parm.capture.timeperframe = (struct v4l2_fract){1, 30};
        return 0;
    case VIDIOC_QUERYCTRL: /* It has an exposure, up to 500, and no focus. */
        return control->id == V4L2_CID_EXPOSURE_ABSOLUTE ? 0 : fail(EINVAL);
    case VIDIOC_S_CTRL:
        exposure = control->value < 500 ? control->value : 500;
    case VIDIOC_G_CTRL:
        control->value = exposure;
        return 0;
    case VIDIOC_QUERYBUF:
        buffer->length = width * height * 2;
        buffer->m.offset = buffer->index * 4096;
    case VIDIOC_REQBUFS:
    case VIDIOC_QBUF:
    case VIDIOC_STREAMOFF:
        return 0;
    case VIDIOC_STREAMON:
        if (fault("ribbon")) return fail(EINVAL);
        tick_every(33333333);
        return 0;
    case VIDIOC_DQBUF:
        return next_frame(buffer);
    }
    return fail(EINVAL);
}

int ioctl(int descriptor, unsigned long request, ...) {
    va_list more;
    va_start(more, request);
    void *data = va_arg(more, void *);
    va_end(more);
    return descriptor >= 0 && descriptor == device ? answer(request, data) : REAL(ioctl)(descriptor, request, data);
}
