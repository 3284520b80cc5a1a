/** Each SDK's own retries would be calls that nobody had decided on, and its timeout a second one. */
export const sdkOptions = {
  apiKey: "held-by-the-gateway",
  baseURL: "http://gateway.invalid",
  maxRetries: 0,
  timeout: 2 ** 31 - 1,
  logLevel: "off",
} as const;
