"""The textbook disciplines with first-fit, written to be obviously right: rigid jobs, whole GPUs, flat queues."""

from fractions import Fraction

RESOURCES = ("cpu", "gpu")


class Naive:
    def __init__(self, scenario):
        self.nodes = [node["resources"] for node in scenario["nodes"]]
        self.queues = {queue["name"]: queue for queue in scenario["queues"]}
        self.coming = sorted(scenario["jobs"], key=lambda job: job["submit"])
        self.waiting, self.running, self.starts, self.now = [], [], {}, 0

    def run(self, discipline):
        """Each job's start, and the node of each of its pods."""
        while self.coming or self.running:
            self.now = min([job["submit"] for job in self.coming] + [job["end"] for job in self.running])
            self.running = [job for job in self.running if job["end"] > self.now]
            while self.coming and self.coming[0]["submit"] == self.now:
                job = self.coming.pop(0)
                if self.place(job, []):
                    self.waiting.append(job)
            getattr(self, discipline)()
        return self.starts

    def held(self, queue, resource, running):
        return sum(job["requests"][resource] * job["replicas"] for job in running if job["queue"] == queue)

    def allowed(self, job, running):
        limits = self.queues[job["queue"]].get("capability", {})
        return all(self.held(job["queue"], resource, [*running, job]) <= most for resource, most in limits.items())

    def place(self, job, running):
        pods = [(node, other["requests"]) for other in running for node in other["nodes"]]
        chosen = []
        for node, capacity in enumerate(self.nodes):
            here = [requests for where, requests in pods if where == node]
            while len(chosen) < job["replicas"]:
                here.append(job["requests"])
                if any(sum(pod[resource] for pod in here) > capacity[resource] for resource in RESOURCES):
                    break
                chosen.append(node)
        if len(chosen) == job["replicas"] and self.allowed(job, running):
            return job | {"nodes": chosen, "end": self.now + job["duration"], "expected": self.now + estimate(job)}
        return None

    def start(self, job):
        placed = self.place(job, self.running)
        if placed:
            self.waiting.remove(job)
            self.running.append(placed)
            self.starts[job["name"]] = (self.now, placed["nodes"])
        return placed

    def greedy(self):
        for job in list(self.waiting):
            self.start(job)

    def fifo(self, key=lambda job: 0):
        blocked = set()
        for job in sorted(self.waiting, key=key):
            if job["queue"] in blocked or not self.allowed(job, self.running):
                blocked.add(job["queue"])
            elif not self.start(job):
                return job
        return None

    def sjf(self):
        self.fifo(estimate)

    def easy(self):
        head = self.fifo()
        if head is None:
            return

        def at(time, jobs):
            return [job for job in jobs if job["expected"] > time]

        ends = sorted({self.now} | {max(job["expected"], self.now) for job in self.running})
        shadow = next(end for end in ends if self.place(head, at(end, self.running)))
        for job in self.waiting[self.waiting.index(head) + 1 :]:
            oldest = next(each for each in self.waiting if each["queue"] == job["queue"])
            placed = self.allowed(oldest, self.running) and self.place(job, self.running)
            if placed and self.place(head, at(shadow, [*self.running, placed])):
                self.start(job)

    def drf(self):
        def share(job):
            totals = {resource: sum(node[resource] for node in self.nodes) for resource in RESOURCES}
            shares = (
                Fraction(self.held(job["queue"], each, self.running), total) for each, total in totals.items() if total
            )
            return max(shares) / self.queues[job["queue"]]["weight"]

        aside = set()
        while candidates := [job for job in self.waiting if job["queue"] not in aside]:
            job = min(candidates, key=share)
            if not self.start(job):
                aside.add(job["queue"])


def estimate(job):
    return job.get("estimate", job["duration"])
