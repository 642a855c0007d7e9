import {
  ConfigChanged,
  deleteConfig,
  missingFolder,
  withConfigErrors,
  readConfig,
  writeConfig,
  type ConfigFile,
} from './config-file.ts';
import { applyChange, undoEdit, type Change, type Edit } from './edits.ts';
import { valueAt } from './format.ts';

const ORDINARY_MODE = 0o644;
const OWNER_ONLY = 0o700;
const ATTEMPTS = 3;

export interface OwnedChange extends Change {
  owner: string;
}

/** Everything that Nova has done to one config, oldest first. It holds credentials. */
export interface Journal {
  /** Null when Nova created the file. */
  originalMode: number | null;
  createdFolder: string | null;
  edits: (Edit & OwnedChange)[];
}

export interface JournalStore {
  load(path: string): Promise<Journal | undefined>;
  save(path: string, journal: Journal | undefined): Promise<void>;
}

function applyAll(
  file: ConfigFile,
  start: string,
  changes: OwnedChange[],
): Pick<Journal, 'edits'> & { text: string } {
  let text = start;
  const edits = changes.map((change) => {
    const applied = applyChange(file.format, text, change);
    text = applied.text;
    return { ...applied.edit, owner: change.owner };
  });
  return { text, edits };
}

/** Edits configs so that every edit can be undone, in any order. Calls must not overlap. */
export class ConfigEditor {
  readonly #journals: JournalStore;

  constructor(journals: JournalStore) {
    this.#journals = journals;
  }

  apply(path: string, change: OwnedChange, { holdsToken = false } = {}): Promise<void> {
    return this.#withFile(path, async (file, earlier) => {
      const { text, edits } = applyAll(file, file.text, [change]);
      const journal = earlier ?? {
        originalMode: file.mode,
        createdFolder: missingFolder(file.realPath),
        edits: [],
      };
      const mode = file.mode ?? ORDINARY_MODE;
      // The journal is saved first. After a crash, undoing an edit that was never written is harmless.
      await this.#journals.save(path, { ...journal, edits: [...journal.edits, ...edits] });
      try {
        await writeConfig(file, text, holdsToken ? mode & OWNER_ONLY : mode);
      } catch (error) {
        await this.#journals.save(path, earlier);
        throw error;
      }
    });
  }

  /** Undoes the matching edits, by undoing every edit and then applying the others again. */
  revert(path: string, matches: (change: OwnedChange) => boolean): Promise<void> {
    return this.#withFile(path, async (file, journal) => {
      if (!journal?.edits.some(matches)) return;
      const document = file.format.parse(file.text);
      const others = journal.edits.filter((edit) => !matches(edit));
      const original = journal.edits.reduceRight(
        (text, edit) => undoEdit(file.format, text, edit),
        file.text,
      );
      const stillInForce = others
        .map((edit) => ({ ...edit, value: valueAt(document, edit.keys), removes: edit.value === undefined }))
        .filter(({ value, removes }) => removes === (value === undefined));
      const { text, edits } = applyAll(file, original, stillInForce);
      if (edits.length > 0) await writeConfig(file, text, file.mode ?? ORDINARY_MODE & OWNER_ONLY);
      else await this.#restoreOriginal(file, text, journal);
      await this.#journals.save(path, edits.length > 0 ? { ...journal, edits } : undefined);
    });
  }

  async #restoreOriginal(
    file: ConfigFile,
    text: string,
    { originalMode, createdFolder }: Journal,
  ): Promise<void> {
    if (originalMode === null && /^[\s{}]*$/.test(text)) return deleteConfig(file, createdFolder);
    if (file.mode === null && text === '') return;
    const tightened = (originalMode ?? ORDINARY_MODE) & OWNER_ONLY;
    const mode = file.mode ?? tightened;
    await writeConfig(file, text, mode === tightened ? (originalMode ?? mode) : mode);
  }

  #withFile(
    path: string,
    work: (file: ConfigFile, journal: Journal | undefined) => Promise<void>,
  ): Promise<void> {
    return withConfigErrors(path, async () => {
      for (let attempt = 1; ; attempt++) {
        const journal = await this.#journals.load(path);
        try {
          return await work(await readConfig(path), journal);
        } catch (error) {
          if (!(error instanceof ConfigChanged) || attempt === ATTEMPTS) throw error;
        }
      }
    });
  }
}
