const numbers = new Intl.NumberFormat("en-US");

export const number = (value: number) => numbers.format(value);
export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
