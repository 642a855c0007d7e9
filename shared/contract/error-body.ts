import { z } from 'zod';
import { errorStatuses, type ErrorBody, type ErrorCode } from '../errors.ts';

/** Kept out of `errors.ts`, so that the approval prompt does not load zod and appears sooner. */
export const errorBody: z.ZodType<ErrorBody> = z.object({
  error: z.object({
    code: z.enum(Object.keys(errorStatuses) as [ErrorCode, ...ErrorCode[]]),
    status: z.int(),
    message: z.string(),
    detail: z.record(z.string(), z.unknown()),
  }),
});
