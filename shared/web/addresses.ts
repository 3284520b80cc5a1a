/** Keeps a listed name from leading into this host's own network. */
import type { LookupAddress, LookupOptions } from "node:dns";
import type { LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";

export type Resolve = (
  name: string,
  options: LookupOptions & { all: true },
) => Promise<LookupAddress[]>;

export class AddressError extends Error {}

/** A name may lead to public addresses only, except that `localhost` leads to loopback ones. */
export function mayResolveTo(name: string, address: string): boolean {
  return ipaddr.process(address).range() === (/^localhost\.?$/.test(name) ? "loopback" : "unicast");
}

/** Throws an `AddressError` if the name may not lead to every one of its addresses. */
export async function checkedAddresses(
  name: string,
  resolve: Resolve,
  options: LookupOptions = {},
): Promise<LookupAddress[]> {
  const found = await resolve(name, { ...options, all: true });
  if (found.every(({ address }) => mayResolveTo(name, address))) return found;
  throw new AddressError(
    `${name} resolves to an address that is not public. ` +
      "To allow such a host, the run file must give its address in place of its name.",
  );
}

/**
 * The socket connects to the very addresses that were checked, so a second answer cannot differ.
 * A literal address is never looked up: only an entry that spells it lets it through.
 */
export function guardedLookup(resolve: Resolve): LookupFunction {
  return (name, options, callback) => {
    checkedAddresses(name, resolve, options).then(
      (found) => callback(null, options.all ? found : (found[0]?.address ?? ""), found[0]?.family),
      (error: Error) => callback(error, ""),
    );
  };
}
