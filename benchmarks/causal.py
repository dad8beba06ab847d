"""How often the job `causal` finds an effect that is there, and reports one that is not.

    python -m benchmarks.causal [--runs N] [--seed S]

Each run invents attempts at tasks of differing difficulty, and gives them to the job's own functions.
"""

import argparse
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from agents.causal import analysis
from agents.causal.analysis import Cause, Thresholds, Trial
from agents.causal.comparisons import CONFOUNDED_FROM


@dataclass(frozen=True)
class World:
    attempts: int = 200
    skills: int = 1
    effect: float = 0.0  # of the first skill; the others have none
    used: float = 0.5  # the chance that an attempt uses a skill
    lean: float = 0.0  # the first skill's chance is this much higher on easy tasks, and lower on hard ones
    binary: bool = False  # rewards are 0 or 1
    easy: float = 0.6  # the mean reward on the three easy tasks
    hard: float = 0.4  # and on the three hard ones


WORLDS = {
    "planted +0.15": World(effect=0.15),
    "planted +0.15, 60 attempts": World(attempts=60, effect=0.15),
    "planted +0.15, among 50 skills": World(skills=50, effect=0.15),
    "planted +0.25, pass or fail": World(effect=0.25, binary=True),
    "planted +0.15, hidden by hard tasks": World(effect=0.15, lean=-0.3, easy=0.625, hard=0.375),
    "absent": World(),
    "absent, 20 attempts": World(attempts=20),
    "absent, 50 skills": World(skills=50),
    "absent, pass or fail": World(binary=True),
    "absent, 50 rare skills, mostly passes": World(skills=50, used=0.04, binary=True, easy=0.95, hard=0.85),
    "confounded": World(lean=0.35, easy=0.75, hard=0.35),
    "confounded, pass or fail": World(lean=0.35, easy=0.75, hard=0.35, binary=True),
    "confounded, easy tasks only": World(lean=0.5, easy=0.75, hard=0.35),
}


@dataclass(frozen=True)
class Rates:
    reported: float  # runs with an edge for the first skill
    flagged: float  # of those edges, the confounded
    false: float  # runs with an edge for any skill that has no effect
    covered: float  # runs in which the first skill's interval held its effect


def trials_of(world: World, random: np.random.Generator) -> tuple[list[Trial], list[Cause]]:
    tasks = random.integers(6, size=world.attempts)
    easy = tasks < 3
    chances = np.full((world.attempts, world.skills), world.used)
    chances[:, 0] += np.where(easy, world.lean, -world.lean)
    used = random.random(chances.shape) < chances
    means = np.where(easy, world.easy, world.hard) + world.effect * used[:, 0]
    rewards = random.random(len(means)) < means if world.binary else random.normal(means, 0.15).clip(0, 1)
    causes = [Cause("skill", name=str(number)) for number in range(world.skills)]
    return [
        Trial(UUID(int=at), str(tasks[at]), float(rewards[at]), [causes[n] for n in np.flatnonzero(used[at])])
        for at in range(world.attempts)
    ], causes


def simulate(world: World, runs: int, seed: int) -> Rates:
    random, thresholds = np.random.default_rng(seed), Thresholds()
    flags, covers, false = [], [], 0
    for _ in range(runs):
        trials, causes = trials_of(world, random)
        family = analysis.associations(trials, set(causes), thresholds.min_samples)
        kept = {one.cause: one.comparison for one in analysis.significant(family, thresholds)}
        false += any(cause != causes[0] or not world.effect for cause in kept)
        if first := kept.get(causes[0]):
            flags.append((first.confounder_score or 0) >= CONFOUNDED_FROM)
        for low, high in (one.comparison.interval for one in family if one.cause == causes[0]):
            covers.append(low <= world.effect <= high)
    return Rates(len(flags) / runs, float(np.mean(flags or 0)), false / runs, float(np.mean(covers or 0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    print("| world | reported | of those, flagged | any edge without an effect | interval holds the effect |")
    print("| --- | --- | --- | --- | --- |")
    for name, world in WORLDS.items():
        rates = simulate(world, arguments.runs, arguments.seed)
        print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in vars(rates).values()) + " |")


if __name__ == "__main__":
    main()
