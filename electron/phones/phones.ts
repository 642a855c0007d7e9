import { PairedPhone, type PhoneNeeds } from './paired-phone.ts';

/** The phones that are paired. With none, this does nothing. */
export class Phones {
  readonly #needs: PhoneNeeds;
  readonly #paired = new Map<string, PairedPhone>();
  #isClosed = false;

  constructor(needs: PhoneNeeds) {
    this.#needs = needs;
  }

  get(id: string): PairedPhone {
    const phone = this.#paired.get(id) ?? new PairedPhone(this.#needs, id);
    this.#paired.set(id, phone);
    return phone;
  }

  /** Call when a request, a phone or the person's absence may have changed. */
  update(): void {
    if (this.#isClosed) return;
    const { phones } = this.#needs.store;
    for (const [id, phone] of this.#paired) if (!phones.get(id) && this.#paired.delete(id)) phone.close();
    for (const { id } of phones.all()) this.get(id).update();
  }

  /** After sleep, a change of network or a new secret. */
  tryNow(): void {
    for (const phone of this.#paired.values()) phone.tryNow();
  }

  close(): void {
    this.#isClosed = true;
    for (const phone of this.#paired.values()) phone.close();
  }
}
