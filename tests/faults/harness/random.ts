import { createHash } from 'node:crypto';

/** Numbers that depend only on a seed and a name, so that each user has a series of its own. */
export class Random {
  #drawn = 0;

  constructor(
    private readonly seed: number,
    private readonly name: string,
  ) {}

  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number {
    const hash = createHash('sha1').update(`${this.seed} ${this.name} ${this.#drawn++}`);
    return least + (hash.digest().readUInt32BE() % (most - least + 1));
  }

  oneIn(count: number): boolean {
    return this.between(1, count) === 1;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.between(0, items.length - 1)] as T;
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.between(0, rest.length - 1), 1));
  }
}
