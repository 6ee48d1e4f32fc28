// The last answers of one kind, kept so that paging through their cases costs nothing.

/** The one on screen, and the one that is about to replace it. */
const USUALLY_KEPT = 2;

export class Kept<Question, Answer extends { free(): void }> {
  private readonly kept = new Map<string, { answer: Promise<Answer>; control: AbortController }>();

  constructor(
    private readonly find: (question: Question, control: AbortController) => Promise<Answer>,
    private readonly most = USUALLY_KEPT,
  ) {}

  ask<T>(question: Question, look: (answer: Answer) => T) {
    const key = JSON.stringify(question);
    const entry = this.kept.get(key) ?? this.start(key, question);
    this.kept.delete(key);
    this.kept.set(key, entry);
    this.keepOnly(this.most);
    return entry.answer.then(look);
  }

  private start(key: string, question: Question) {
    const control = new AbortController();
    const answer = this.find(question, control);
    answer.catch(() => this.kept.get(key)?.control === control && this.kept.delete(key));
    return { answer, control };
  }

  /** Stops or frees all but the newest. Those who asked earlier are answered first. */
  keepOnly(most: number) {
    for (const [key, { answer, control }] of this.kept) {
      if (this.kept.size <= most) return;
      this.kept.delete(key);
      control.abort();
      answer.then(
        (found) => found.free(),
        () => {},
      );
    }
  }
}
