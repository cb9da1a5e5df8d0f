// Having the server carry out an action, exactly once.

import { Failure, get, post } from "./api.js";

const RETRY_MS = [500, 2000, 5000];
const MOST_LATER = 100;

/** The keys of the actions that may or may not have been carried out. */
const unanswered = new Map();

export const reference = ({ doc, chain, name }) => ({ doc, chain, name });
export const keyOf = ({ doc, chain }) => JSON.stringify([doc, chain]);

/** A refusal because things are no longer as the reader saw them. `later` is the correction to blame, if one is. */
export class Conflict extends Failure {
  constructor(message, later) {
    super(message, 409);
    this.later = later;
  }
}

/** Repeats a write that is safe to repeat, until the server has said yes or no. */
export async function persist(write) {
  for (let tries = 0; ; tries++) {
    try {
      return await write();
    } catch (error) {
      if (error.status >= 400 && error.status < 500) throw new Failure(`Nothing was saved. ${error.message}`, error.status);
      if (tries === RETRY_MS.length) {
        throw new Failure(`This may have been saved. ${error.message} It is safe to try again: it will not be done twice.`, 0);
      }
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS[tries]));
  }
}

async function laterCorrection(action, message) {
  const { corrections } = await get("corrections", { limit: MOST_LATER });
  const own = [action.entity, action.to, ...(action.entities ?? [])];
  const bears = ({ correction, entities = [], changes }) => message.includes(correction)
    || entities.some(({ entity }) => own.includes(entity))
    || changes.some(({ id }) => id === (action.correction ?? action.watch));
  return corrections.find((other) => other.epoch > action.epoch && bears(other));
}

async function refusal(action, { message, status }) {
  const plain = message.replace(/correction-\d+/i, "That correction").replace(/\bchain(s?)\b/gi, "mention$1");
  if (status !== 409) return new Failure(plain, status);
  return new Conflict(plain, await laterCorrection(action, message.toLowerCase()).catch(() => null));
}

export const isUnanswered = (action) => unanswered.has(JSON.stringify(action));

/** The mentions that the action would move. */
export async function preview(action) {
  try {
    return (await post("corrections", { ...action, preview: true })).moved;
  } catch (error) {
    throw await refusal(action, error);
  }
}

/** Gives `{correction, epoch, moved}`. The action's `epoch` is that of the view that the reader acted on. */
export async function perform(action) {
  const asked = JSON.stringify(action);
  const key = unanswered.get(asked) ?? crypto.getRandomValues(new BigUint64Array(2)).join("-");
  unanswered.set(asked, key);
  try {
    const done = await persist(() => post("corrections", { ...action, key }));
    unanswered.delete(asked);
    return done;
  } catch (error) {
    if (error.status) unanswered.delete(asked);
    throw await refusal(action, error);
  }
}
