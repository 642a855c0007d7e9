import { z } from 'zod';
import { errorStatuses, type ErrorBody, type ErrorCode } from '../errors.ts';

/** Apart from `errors.ts`, which the prompt loads, and paints sooner without zod. */
export const errorBody: z.ZodType<ErrorBody> = z.object({
  error: z.object({
    code: z.enum(Object.keys(errorStatuses) as [ErrorCode, ...ErrorCode[]]),
    status: z.int(),
    message: z.string(),
    detail: z.record(z.string(), z.unknown()),
  }),
});
