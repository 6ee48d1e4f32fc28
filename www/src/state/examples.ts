export interface Example {
  file: string;
  title: string;
  /** Where it comes from. */
  about: string;
}

export const FIRST_EXAMPLE: Example = {
  file: "shop-spans.jsonl",
  title: "A shop's services",
  about: "Simulated OpenTelemetry spans, with a planted fault",
};

export const EXAMPLES: Example[] = [
  FIRST_EXAMPLE,
  {
    file: "transactions.csv",
    title: "A transaction manager",
    about: "Method calls recorded from the Python library “transaction”",
  },
  {
    file: "leak.strace",
    title: "A program that leaks files",
    about: "System calls recorded with strace",
  },
  { file: "site-access.log", title: "Visits to a web site", about: "A simulated access log" },
  { file: "table-1.txt", title: "The paper's Table 1", about: "The running example of Lo, Li, Wong and Khoo" },
];
