//! Makes the buffers, images and samplers of a scene. They last until the process ends.

use std::slice::from_ref;

use ash::prelude::VkResult;
use ash::vk;

use crate::scene::{Filter, Kind, Resource, Texture};
use crate::vulkan::Gpu;

/// Each image stays in this layout.
pub const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
pub const COLOR: vk::Format = vk::Format::R32G32B32A32_SFLOAT;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// The device, and the commands that will run on it.
pub struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub commands: vk::CommandBuffer,
}

#[derive(Clone, Copy)]
pub struct Image {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub range: vk::ImageSubresourceRange,
}

pub enum Descriptor {
    Buffer(vk::DescriptorBufferInfo),
    Image(vk::DescriptorImageInfo),
    Texels(vk::BufferView),
}

impl Image {
    /// One mip level of the image, packed tightly in a buffer.
    pub fn level(&self, level: u32, [width, height, depth]: [u32; 3]) -> vk::BufferImageCopy {
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(self.range.aspect_mask)
            .layer_count(self.range.layer_count);
        let [width, height, depth] = [width, height, depth].map(|size| (size >> level).max(1));
        vk::BufferImageCopy::default().image_subresource(layers.mip_level(level)).image_extent(vk::Extent3D {
            width,
            height,
            depth,
        })
    }
}

impl Recorder<'_> {
    /// Makes each later command, and the host, wait for all earlier ones.
    pub fn barrier(&self, images: &[vk::ImageMemoryBarrier]) {
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let memory = [vk::MemoryBarrier::default().src_access_mask(access).dst_access_mask(access)];
        let (all, host) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
        // SAFETY: each Vulkan call gets live handles and descriptions that outlive it.
        unsafe {
            self.gpu.device.cmd_pipeline_barrier(
                self.commands,
                all,
                all | host,
                Default::default(),
                &memory,
                &[],
                images,
            )
        }
    }

    /// A buffer with these numbers, and their address on the host.
    pub fn buffer(&self, numbers: &[f32]) -> VkResult<(vk::Buffer, *mut f32)> {
        use vk::BufferUsageFlags as Usage;
        let usage =
            Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::VERTEX_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        self.gpu.buffer(numbers, usage)
    }

    pub fn image(&self, kind: Kind, format: vk::Format, size: [u32; 4], levels: u32) -> VkResult<Image> {
        use vk::{ImageType as Type, ImageUsageFlags as Usage, ImageViewType as View};
        let (ty, view) = match kind {
            Kind::Line => (Type::TYPE_1D, View::TYPE_1D),
            Kind::LineArray => (Type::TYPE_1D, View::TYPE_1D_ARRAY),
            Kind::Plane | Kind::Shadow | Kind::Multisampled => (Type::TYPE_2D, View::TYPE_2D),
            Kind::PlaneArray => (Type::TYPE_2D, View::TYPE_2D_ARRAY),
            Kind::Volume => (Type::TYPE_3D, View::TYPE_3D),
            Kind::Cube => (Type::TYPE_2D, View::CUBE),
            Kind::CubeArray => (Type::TYPE_2D, View::CUBE_ARRAY),
        };
        let (aspect, target) = match format {
            DEPTH => (vk::ImageAspectFlags::DEPTH, Usage::DEPTH_STENCIL_ATTACHMENT),
            _ if kind == Kind::Plane => {
                (vk::ImageAspectFlags::COLOR, Usage::COLOR_ATTACHMENT | Usage::STORAGE)
            }
            _ => (vk::ImageAspectFlags::COLOR, Usage::COLOR_ATTACHMENT),
        };
        let ([width, height, depth, layers], is_cube) = (size, matches!(kind, Kind::Cube | Kind::CubeArray));
        let description = vk::ImageCreateInfo::default()
            .flags(if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(ty)
            .format(format)
            .extent(vk::Extent3D { width, height, depth })
            .mip_levels(levels)
            .array_layers(layers)
            .samples(if kind == Kind::Multisampled {
                vk::SampleCountFlags::TYPE_4
            } else {
                vk::SampleCountFlags::TYPE_1
            })
            .usage(Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST | target);
        let range =
            vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(levels).layer_count(layers);
        let device = &self.gpu.device;
        // SAFETY: as in `barrier`.
        unsafe {
            let handle = device.create_image(&description, None)?;
            let needs = device.get_image_memory_requirements(handle);
            let allocation = vk::MemoryAllocateInfo::default().allocation_size(needs.size);
            let memory = device.allocate_memory(
                &allocation.memory_type_index(needs.memory_type_bits.trailing_zeros()),
                None,
            )?;
            device.bind_image_memory(handle, memory, 0)?;
            self.barrier(&[vk::ImageMemoryBarrier::default()
                .image(handle)
                .new_layout(LAYOUT)
                .subresource_range(range)]);
            let description = vk::ImageViewCreateInfo::default().image(handle).view_type(view).format(format);
            Ok(Image {
                handle,
                view: device.create_image_view(&description.subresource_range(range), None)?,
                range,
            })
        }
    }

    fn texture(&self, Texture { kind, size, levels }: &Texture) -> VkResult<Image> {
        let first = levels.first().ok_or(vk::Result::ERROR_INITIALIZATION_FAILED)?;
        let format = match kind {
            Kind::Shadow => DEPTH,
            _ if first.len() == size.iter().product::<u32>() as usize => vk::Format::R32_SFLOAT,
            _ => COLOR,
        };
        let (image, device) = (self.image(*kind, format, *size, levels.len() as u32)?, &self.gpu.device);
        for (level, texels) in (0..).zip(levels) {
            let (buffer, region) = (self.buffer(texels)?.0, image.level(level, [size[0], size[1], size[2]]));
            let color = vk::ClearColorValue {
                float32: std::array::from_fn(|channel| texels[channel % texels.len()]),
            };
            // SAFETY: as in `barrier`.
            unsafe {
                match kind {
                    Kind::Multisampled => device.cmd_clear_color_image(
                        self.commands,
                        image.handle,
                        LAYOUT,
                        &color,
                        &[image.range],
                    ),
                    _ => device.cmd_copy_buffer_to_image(
                        self.commands,
                        buffer,
                        image.handle,
                        LAYOUT,
                        &[region],
                    ),
                }
            }
        }
        Ok(image)
    }

    fn sampler(&self, filter: Filter) -> VkResult<vk::Sampler> {
        let (edge, mode) = (
            vk::SamplerAddressMode::CLAMP_TO_EDGE,
            if filter == Filter::Linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST },
        );
        let description = vk::SamplerCreateInfo::default()
            .mag_filter(mode)
            .min_filter(mode)
            .address_mode_u(edge)
            .address_mode_v(edge)
            .address_mode_w(edge)
            .compare_enable(filter == Filter::Less)
            .compare_op(vk::CompareOp::LESS)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: as in `barrier`.
        unsafe { self.gpu.device.create_sampler(&description, None) }
    }

    /// A set that has these descriptors, from binding 0 on, and its layout.
    pub fn bind(
        &self,
        descriptors: impl Iterator<Item = VkResult<(vk::DescriptorType, Descriptor)>>,
    ) -> VkResult<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
        let descriptors = descriptors.collect::<VkResult<Vec<_>>>()?;
        let (layout, set) =
            self.gpu.descriptor_set((0..).zip(&descriptors).map(|(binding, it)| (binding, it.0, 1)))?;
        let writes = Vec::from_iter((0..).zip(&descriptors).map(|(binding, (ty, descriptor))| {
            let write =
                vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding).descriptor_type(*ty);
            match descriptor {
                Descriptor::Buffer(buffer) => write.buffer_info(from_ref(buffer)),
                Descriptor::Image(image) => write.image_info(from_ref(image)),
                Descriptor::Texels(view) => write.texel_buffer_view(from_ref(view)),
            }
        }));
        // SAFETY: as in `barrier`.
        unsafe { self.gpu.device.update_descriptor_sets(&writes, &[]) };
        Ok((layout, set))
    }

    pub fn descriptor(&self, resource: &Resource) -> VkResult<(vk::DescriptorType, Descriptor)> {
        use vk::DescriptorType as Type;
        let whole = |numbers| {
            Ok::<_, vk::Result>(
                vk::DescriptorBufferInfo::default().buffer(self.buffer(numbers)?.0).range(vk::WHOLE_SIZE),
            )
        };
        let image = vk::DescriptorImageInfo::default().image_layout(LAYOUT);
        Ok(match resource {
            Resource::Uniform(numbers) => (Type::UNIFORM_BUFFER, Descriptor::Buffer(whole(numbers)?)),
            Resource::Storage(numbers) => (Type::STORAGE_BUFFER, Descriptor::Buffer(whole(numbers)?)),
            Resource::Words(words) => {
                return self
                    .descriptor(&Resource::Storage(words.iter().copied().map(f32::from_bits).collect()));
            }
            Resource::Texture(texture) => {
                (Type::SAMPLED_IMAGE, Descriptor::Image(image.image_view(self.texture(texture)?.view)))
            }
            Resource::Sampler(filter) => {
                (Type::SAMPLER, Descriptor::Image(image.sampler(self.sampler(*filter)?)))
            }
            Resource::Texels(numbers) => {
                let view = vk::BufferViewCreateInfo::default()
                    .buffer(self.buffer(numbers)?.0)
                    .format(vk::Format::R32_SFLOAT);
                // SAFETY: as in `barrier`.
                let view = unsafe { self.gpu.device.create_buffer_view(&view.range(vk::WHOLE_SIZE), None)? };
                (Type::UNIFORM_TEXEL_BUFFER, Descriptor::Texels(view))
            }
        })
    }
}
