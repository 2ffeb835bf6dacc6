#include "runner/monitor.h"

#include "base/clock.h"
#include "platform/loader.h"
#include "platform/pcie.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>

enum {
	MAX_IDLE_LOSSES = 3
};

struct known_board {
	bool is_read;
	struct board board;
};

struct reader {
	const struct monitor *monitor;
	const struct platform **platforms;
	int socket;
	struct known_board *boards;
};

static struct board read_board_once(const struct reader *reader, guint place,
				    const struct device_info *device)
{
	struct known_board *known = &reader->boards[place];

	if (!known->is_read)
		reader->platforms[place]->read_board(device, &known->board);
	known->is_read = true;
	return known->board;
}

static bool send_reading(const struct reader *reader, enum message_kind kind, guint place)
{
	const struct monitor *monitor = reader->monitor;
	const struct device_info *device =
		&g_array_index(monitor->devices, struct device_info, place);
	const struct platform *platform = reader->platforms[place];
	struct message message = {
		.kind = kind,
		.reading = { .place = place,
			     .sensors = SENSORS_UNKNOWN,
			     .health.counters = counters_unknown() },
	};

	*monitor->busy_with = place;
	if (kind == MESSAGE_SENSORS && platform && platform->read_sensors)
		platform->read_sensors(device, &message.reading.sensors);
	if (kind == MESSAGE_COUNTERS && platform && platform->read_counters)
		platform->read_counters(device, &message.reading.health.counters);
	if (kind == MESSAGE_COUNTERS && platform && platform->read_link) {
		struct health_reading *health = &message.reading.health;

		platform->read_link(device, &health->link);
		health->link_is_power_level =
			health->link.width < health->link.max_width &&
			pcie_is_power_level(device->pci_address, &health->link);
	}
	if (kind == MESSAGE_COUNTERS && platform && platform->read_board)
		message.reading.health.board = read_board_once(reader, place, device);
	*monitor->busy_with = monitor->devices->len;
	message.reading.health.time_s = clock_now_s();
	return message_send(reader->socket, &message);
}

static bool answer_until(const struct reader *reader, double end_s)
{
	struct pollfd parent = { .fd = reader->socket, .events = POLLIN };
	struct message request;

	do {
		if (poll(&parent, 1, (int)ceil(1000 * fmax(0, end_s - clock_now_s()))) > 0 &&
		    (!message_receive(reader->socket, &request) ||
		     !send_reading(reader, MESSAGE_COUNTERS, request.reading.place)))
			return false;
	} while (clock_now_s() < end_s);
	return true;
}

static void serve(int socket, const void *context)
{
	const double period_s = 0.25;
	const struct monitor *monitor = context;
	const GArray *devices = monitor->devices;
	g_autofree const struct platform **platforms = g_new(const struct platform *, devices->len);
	g_autofree struct known_board *boards = g_new0(struct known_board, devices->len);
	const struct reader reader = { monitor, platforms, socket, boards };

	/* For whoever finds it stuck in a driver. */
	prctl(PR_SET_NAME, "gpuvet-monitor");
	for (guint i = 0; i < devices->len; i++)
		platforms[i] =
			platform_load(g_array_index(devices, struct device_info, i).platform, NULL);
	do {
		for (guint i = 0; i < devices->len; i++) {
			if (!monitor->losses[i] && !send_reading(&reader, MESSAGE_SENSORS, i))
				return;
		}
	} while (answer_until(&reader, clock_now_s() + period_s));
}

static void lose_all(struct monitor *monitor, const char *reason)
{
	for (guint i = 0; i < monitor->devices->len; i++) {
		if (!monitor->losses[i])
			monitor->losses[i] = g_strdup(reason);
	}
}

static void start_child(struct monitor *monitor)
{
	g_autoptr(GError) error = NULL;
	bool is_needed = false;

	for (guint i = 0; i < monitor->devices->len; i++)
		is_needed |= !monitor->losses[i];
	if (!is_needed)
		return;
	*monitor->busy_with = monitor->devices->len;
	monitor->starts++;
	if (child_start(&monitor->child, serve, monitor, &error))
		monitor->child.deadline_s = clock_now_s() + monitor->patience_s;
	else
		lose_all(monitor, error->message);
}

void monitor_start(struct monitor *monitor, const GArray *devices, double patience_s)
{
	void *shared = mmap(NULL, sizeof(guint), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			    -1, 0);

	*monitor = (struct monitor){
		.devices = devices,
		.patience_s = patience_s,
		.losses = g_new0(char *, devices->len),
		.busy_with = shared == MAP_FAILED ? NULL : shared,
	};
	if (!monitor->busy_with)
		lose_all(monitor, "there was no memory for the monitor");
	start_child(monitor);
}

void monitor_stop(struct monitor *monitor)
{
	child_kill(&monitor->child);
	for (guint i = 0; i < monitor->devices->len; i++)
		g_free(monitor->losses[i]);
	g_free((void *)monitor->losses);
	if (monitor->busy_with)
		munmap((void *)monitor->busy_with, sizeof(guint));
	*monitor = (struct monitor){ 0 };
}

void monitor_ask(struct monitor *monitor, guint place)
{
	/* If it has died, the next poll says so. */
	message_send(monitor->child.socket,
		     &(struct message){ .kind = MESSAGE_COUNTERS, .reading.place = place });
}

bool monitor_hear(struct monitor *monitor, enum child_news news, struct message *message)
{
	if (news == CHILD_NOTHING)
		return false;
	if (news == CHILD_MESSAGE && message_receive(monitor->child.socket, message)) {
		monitor->child.deadline_s = clock_now_s() + monitor->patience_s;
		return true;
	}
	const guint culprit = *monitor->busy_with;

	child_kill(&monitor->child);
	if (culprit < monitor->devices->len && !monitor->losses[culprit])
		monitor->losses[culprit] =
			g_strdup_printf("the monitor %s while reading this device",
					news == CHILD_HUNG ? "hung" : "died");
	else if (++monitor->idle_losses >= MAX_IDLE_LOSSES)
		lose_all(monitor, "the monitor was lost again and again");
	start_child(monitor);
	return false;
}
